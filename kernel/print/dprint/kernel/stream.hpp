// DPRINT << x << ENDL().
//
// tt-metal sends each item as it comes. Here the items of a statement gather in a frame, and their types in a list,
// and leave as one record, which costs about what a format does. Nobody can tell the difference, because:
//  - the end of a line, and an item that points to data, send the record at once;
//  - a stream statement inside an operand sends the outer statement's frame first. The outer one then goes on item
//    by item. Where no operand calls a function, the optimiser removes all of that, and the frame too.
#ifndef DPRINT_KERNEL_STREAM_HPP
#define DPRINT_KERNEL_STREAM_HPP

#include <dprint/kernel/label.hpp>
#include <dprint/kernel/stream_items.hpp>

// What a kernel's own operator<< takes and returns. Items that pass through it are sent one by one.
struct DebugPrinter {};

namespace dprint_ {

struct stream_style {};
struct frame;

// What dprint_own_.open_frame holds for a frame: its place in the RISC's own memory, which is never zero.
DPRINT_ALWAYS_ dprint_address_ place_of(const frame *items) {
    return static_cast<dprint_address_>(reinterpret_cast<uintptr_t>(items) - DPRINT_FRAMES_ORIGIN_);
}

DPRINT_SMALL_ void send_open_frame();

struct frame {
    static constexpr uint32_t capacity = 20; // words. With this many, a statement's stack stays below 192 bytes

    // Through a pointer, so that a kernel whose statements are never interrupted links no long print.
    void (*send)(const frame &) = nullptr;
    uint32_t id = 0, count = 0;
    uint32_t words[capacity];

    DPRINT_ALWAYS_ frame(stream_style) {}
    DPRINT_ALWAYS_ ~frame() {
        if (DPRINT_SENDS_ && dprint_own_.open_frame != 0 && is_open()) {
            send_open_frame();
        }
    }
    DPRINT_ALWAYS_ bool is_open() const {
        return dprint_own_.open_frame == place_of(this);
    }
};

DPRINT_SMALL_ void send_open_frame() {
    const frame &open = *reinterpret_cast<const frame *>(DPRINT_FRAMES_ORIGIN_ + dprint_own_.open_frame);
    dprint_own_.open_frame = 0;
    open.send(open);
}

DPRINT_SMALL_ void send_frame(const frame &items) {
    if (dprint_begin_long_(items.id, items.words, items.count)) {
        dprint_end_long_();
    }
}

// Sending opens no frame. The optimiser has to be told, or it would keep the frame for its destructor.
template <class... Items>
DPRINT_ALWAYS_ void close_and_send(uint32_t id, const frame &items, bool with_data) {
    dprint_own_.open_frame = 0;
    send_words<Items...>(id, items.words, with_data);
    if (dprint_own_.open_frame != 0) {
        __builtin_unreachable();
    }
}

DPRINT_ALWAYS_ void send_outer_statement() {
    if (DPRINT_SENDS_ && __builtin_expect(dprint_own_.open_frame != 0, 0)) {
        send_open_frame();
    }
}

// The host holds back or releases text at a signal.
template <dprint_site_kind Kind, class Origin>
DPRINT_ALWAYS_ void send_signal(Origin site, uint32_t code) {
    send([=] { return origin{Kind, site().file, site().line, {"", 0}}; }, code);
}

template <class Item>
inline constexpr bool is_streamable = is_printable<Item> || one_of<Item, RAISE, WAIT>;

template <class Item>
DPRINT_ALWAYS_ bool has_own_type_id() {
    if constexpr (__is_enum(Item) || !is_streamable<Item>) {
        return DebugPrintTypeToId<Item>() != DPrintTypeID_Count;
    } else {
        return false;
    }
}

template <class Origin, class Item>
DPRINT_ALWAYS_ void send_alone(Origin site, Item &item) {
    if constexpr (same<Item, RAISE>) {
        send_signal<DPRINT_SITE_RAISE>(site, item.code);
    } else if constexpr (same<Item, WAIT>) {
        send_signal<DPRINT_SITE_WAIT>(site, item.code);
    } else if constexpr (!is_printable<Item>) {
        send_by_type_id(site, item);
    } else if constexpr (__is_enum(Item)) {
        has_own_type_id<Item>() ? send_by_type_id(site, item) : send(site, item);
    } else {
        send(site, item);
    }
}

template <class Origin, class... Items>
struct stream : DebugPrinter {
    static constexpr uint32_t count = (0 + ... + words_of<Items>);
    Origin site;
    frame *held;
    bool line_has_ended; // by a slice. As in tt-metal 0.59, an ENDL then adds no empty line

    DPRINT_ALWAYS_ stream<Origin> restart(bool after_line = false) const {
        return {{}, site, held, after_line};
    }

    // Sends the items, unless another statement has.
    DPRINT_ALWAYS_ void flush() const {
        if constexpr (sizeof...(Items) == 0) {
            send_outer_statement();
        } else if (DPRINT_SENDS_ && held->is_open()) {
            close_and_send<Items...>(register_site<Items...>(site), *held, false);
        }
    }

    // `is_urgent` if the record must leave with this item.
    template <class Item>
    DPRINT_ALWAYS_ stream<Origin, Items..., Item> gather(Item &item, bool is_urgent) const {
        if constexpr (DPRINT_SENDS_) {
            if constexpr (sizeof...(Items) == 0) {
                send_outer_statement();
            }
            if (has_own_type_id<Item>()) {
                flush();
                send_alone(site, item);
            } else if (sizeof...(Items) != 0 && !held->is_open()) {
                send(site, item);
            } else {
                const uint32_t id = register_site<Items..., Item>(site);
                store(held->words + count, item);
                if (is_urgent) {
                    close_and_send<Items..., Item>(id, *held, has_data<Item>(held->words + count));
                } else {
                    held->send = send_frame;
                    held->id = id;
                    held->count = count + words_of<Item>;
                    dprint_own_.open_frame = place_of(held);
                }
            }
        }
        return {{}, site, held, false};
    }

    template <class Item>
    DPRINT_ALWAYS_ auto append(Item &item) const {
        if constexpr (one_of<Item, RAISE, WAIT>) {
            flush();
            send_alone(site, item);
            return restart();
        } else if constexpr (count + words_of<Item> > frame::capacity) {
            flush();
            return restart().append(item);
        } else if constexpr (same<Item, ENDL>) {
            return line_has_ended ? restart() : gather(item, true).restart();
        } else if constexpr (same<Item, label>) {
            return gather(item, item.ends_line || !DPRINT_IS_CONSTANT_STRING(item.word));
        } else if constexpr (__is_base_of(dprint_wire_tile, Item)) {
            return gather(item, true)
                .restart(item.refusal != DPRINT_ACCEPTED || (item.flags & DPRINT_TILE_ROW_PER_LINE) != 0);
        } else if constexpr (may_have_data<Item>) {
            return gather(item, true).restart();
        } else {
            return gather(item, false);
        }
    }
};

// Beside the global template below, this one makes `DebugPrinter << item` ambiguous, unless the kernel has a better
// one.
namespace overloads {
template <class T>
void operator<<(DebugPrinter, T);
template <class T>
T &lvalue();
struct none {};
template <class T>
auto result(int) -> decltype(DebugPrinter{} << lvalue<T>());
template <class T>
none result(...);
} // namespace overloads

template <class Item>
using own_operator_result = decltype(overloads::result<Item>(0));

template <bool Condition>
using only_if = decltype(sizeof(char[Condition ? 1 : -1]));

// By value, since no reference binds to a bit-field or to a volatile member of a packed struct.
template <class Origin, class... Items, class Item,
          class = only_if<is_streamable<Item> && same<own_operator_result<Item>, overloads::none>>>
DPRINT_ALWAYS_ auto operator<<(const stream<Origin, Items...> &&items, Item item) {
    return items.append(item);
}

template <class Origin, class... Items, uint32_t N>
DPRINT_ALWAYS_ auto operator<<(const stream<Origin, Items...> &&items, const char (&text)[N]) {
    label item = make_label(text);
    return items.append(item);
}

// A kernel's operator that returns nothing would leave the statement without a value to end on.
template <class Origin, class... Items, class Item, only_if<same<own_operator_result<Item>, void>> = 0>
DPRINT_ALWAYS_ stream<Origin> operator<<(const stream<Origin, Items...> &&items, const Item &item) {
    items.flush();
    DebugPrinter{} << item;
    return items.restart();
}

// DPRINT expands to `statement{} = site_of{...}->*DPRINT_STYLE_`. A parenthesis after that invokes the macro
// DPRINT_STYLE_, and the print is done before `->*`. Otherwise it is the object of that name, which becomes the
// frame of a stream. The assignment binds last, and so sees the whole statement.
template <class Origin>
struct site_of {
    Origin site;
    DPRINT_ALWAYS_ stream<Origin> operator->*(frame &&held) const {
        return {{}, site, &held, false};
    }
    DPRINT_ALWAYS_ DebugPrinter operator->*(printed) const {
        return {};
    }
};
template <class Origin>
site_of(Origin) -> site_of<Origin>;

// NOLINTBEGIN(misc-unconventional-assign-operator)
struct statement {
    template <class Origin, class... Items>
    DPRINT_ALWAYS_ DebugPrinter operator=(const stream<Origin, Items...> &items) const {
        if constexpr (sizeof...(Items) != 0) {
            items.flush();
        }
        return {};
    }
    DPRINT_ALWAYS_ DebugPrinter operator=(DebugPrinter) const {
        return {};
    }
};
// NOLINTEND(misc-unconventional-assign-operator)

template <class Item>
DPRINT_ALWAYS_ DebugPrinter send_without_place(Item &item) {
    send_outer_statement();
    send_alone([] { return origin{DPRINT_SITE_STREAM, {"", 0}, 0, {"", 0}}; }, item);
    return {};
}

} // namespace dprint_

template <class T>
DebugPrinter operator<<(DebugPrinter, T item) {
    return dprint_::send_without_place(item);
}

template <uint32_t N>
DPRINT_ALWAYS_ DebugPrinter operator<<(DebugPrinter, const char (&text)[N]) {
    dprint_::label item = dprint_::make_label(text);
    return dprint_::send_without_place(item);
}

inline constexpr dprint_::stream_style DPRINT_STYLE_{};
#define DPRINT_STYLE_(...) DPRINT_CALL_(DPRINT_SITE_PRINT, __VA_ARGS__)
#define DPRINT_STATEMENT_ \
    ::dprint_::statement{} = ::dprint_::site_of{DPRINT_ORIGIN_(DPRINT_SITE_STREAM, "")}->*DPRINT_STYLE_
#if DPRINT_PRINTS_
#define DPRINT DPRINT_STATEMENT_
#else
#define DPRINT true ? (::dprint_::statement{} = DebugPrinter{}) : DPRINT_STATEMENT_
#endif

#endif
