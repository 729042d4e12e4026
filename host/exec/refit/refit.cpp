#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

extern "C" {
#include "host/exec/ask/ask.h"
#include "host/exec/build/cache_files.h"
#include "host/exec/refit/refit.h"
#include "host/exec/refit/shrink.h"
}

namespace {

/* With several groups of cores the wrapper may shrink the wrong kernels. After these tries, all give up everything. */
constexpr int careful_tries = 3;

struct Binary {
    std::string path;
    std::function<const void *(const std::string &path)> load_alike;
};

/* A build for each kernel of a program, by the folder that holds the kernel's builds for one RISC. */
using Choice = std::map<std::string, std::string>;

struct Process {
    std::recursive_mutex mutex;
    std::map<const void *, Binary> binaries; /* by image */
    std::vector<Choice> known_choices;       /* that have made a refused program fit, in this run or an earlier one */
};

/* It is never destroyed, since tt-metal may be at work while the process exits. */
Process &process = *new Process;

/* One call of finalize_offsets(), over all its tries. */
struct Fitting {
    Choice choice;
    Choice seen;                                   /* what tt-metal has looked at */
    std::map<const void **, const void *> swapped; /* each place in a kernel that was changed, and what it held */
    int refusals = 0;
};
thread_local Fitting *fitting;

/* Ends a try early, so that tt-metal does not log a refusal that is already known. */
struct KnownChoice {};

std::string folder_of(const std::string &path) {
    return path.substr(0, path.rfind('/'));
}

bool exists(const std::string &path) {
    return access(path.c_str(), F_OK) == 0;
}

Choice parse_choice(const std::string &text, char separator) {
    Choice choice;
    std::istringstream paths(text);
    for (std::string path; std::getline(paths, path, separator);) {
        choice[folder_of(path)] = path;
    }
    return choice;
}

std::string join(const Choice &choice, char separator) {
    std::string text;
    for (const auto &[folder, path] : choice) {
        text += (text.empty() ? "" : std::string(1, separator)) + path;
    }
    return text;
}

/* A change of a kernel removes its smaller builds, and so voids each choice that has one. */
bool is_usable(const Choice &choice) {
    return !choice.empty() &&
           std::all_of(choice.begin(), choice.end(), [](const auto &entry) { return exists(entry.second); });
}

void tell_server(const std::string &news) {
    control_ask(REQUEST_BUILD, news.c_str(), nullptr, 0);
}

template <typename Load>
const void *note_binary(const void *image, const std::string &path, Load load_alike) {
    const std::lock_guard lock(process.mutex);
    if (!process.binaries.try_emplace(image, Binary{path, load_alike}).second) {
        return image;
    }
    if (process.binaries.size() == 1) {
        /* The first is firmware. With some of tt-metal's settings nothing else tells of it on a warm run. */
        tell_server(NEWS_FIRMWARE);
    }
    if (exists(folder_of(path) + "/" SMALLER_FOR_RISC)) {
        tell_server(NEWS_SMALLER_BUILDS + path);
    }
    if (exists(folder_of(path) + "/" DEEP_STACK)) {
        tell_server(NEWS_DEEP_STACK + folder_of(path));
    }
    std::ifstream choices(folder_of(path) + "/" SMALLER_FOR_PROGRAMS);
    for (std::string line; std::getline(choices, line);) {
        process.known_choices.push_back(parse_choice(line, '\t'));
    }
    return image;
}

/* tt-metal's callback moves only kernels that run outside the buffer, which no program needs to be smaller. */
const void *load(load_function *real, const void *path, int manner, const void *callback) {
    return note_binary(real(path, manner, callback), *static_cast<const std::string *>(path),
                       [real, manner](const std::string &other) {
                           const std::function<void()> no_callback;
                           return real(&other, manner, &no_callback);
                       });
}

const void *old_load(old_load_function *real, size_t path_size, const char *path, int manner) {
    return note_binary(real(path_size, path, manner), std::string(path, path_size),
                       [real, manner](const std::string &other) { return real(other.size(), other.data(), manner); });
}

void see_image(const void *&image) {
    const auto found = process.binaries.find(image);
    if (found == process.binaries.end()) {
        return;
    }
    const Binary *binary = &found->second;
    const std::string folder = folder_of(binary->path);
    const auto chosen = fitting->choice.find(folder);
    if (chosen != fitting->choice.end() && chosen->second != binary->path) {
        fitting->swapped.try_emplace(&image, image);
        image = binary->load_alike(chosen->second);
        binary = &process.binaries.try_emplace(image, Binary{chosen->second, binary->load_alike}).first->second;
    }
    fitting->seen[folder] = binary->path;
}

void see_images(void *images) {
    if (fitting == nullptr) {
        return;
    }
    const std::lock_guard lock(process.mutex);
    for (const void *&image : *static_cast<std::vector<const void *> *>(images)) {
        see_image(image);
    }
    const auto is_seen = [](const auto &entry) { return fitting->seen.count(entry.first) != 0; };
    for (auto known = process.known_choices.rbegin(); known != process.known_choices.rend(); ++known) {
        if (fitting->choice.empty() && std::all_of(known->begin(), known->end(), is_seen) && is_usable(*known)) {
            fitting->choice = *known;
            throw KnownChoice();
        }
    }
}

/* The choice is not usable if the wrapper has failed. */
Choice ask_wrapper(const Choice &current, unsigned long excess_bytes) {
    const std::unique_ptr<char, void (*)(void *)> answer(shrink_by_wrapper(join(current, '\n').c_str(), excess_bytes),
                                                         free);
    return parse_choice(answer != nullptr ? answer.get() : "", '\n');
}

/* Returns false if this is another error, or if there is nothing left to give up. */
bool choose_smaller(Fitting &current, const char *error) {
    unsigned long size = 0;
    unsigned long limit = 0;
    char core_type[32] = "";
    const char *refusal = strstr(error, "Program size (");
    if (refusal == nullptr || sscanf(refusal, "Program size (%lu) too large for kernel config buffer (%lu) on %31s",
                                     &size, &limit, core_type) != 3) {
        return false;
    }
    Choice refused;
    for (const auto &[folder, path] : current.seen) {
        if ((folder.find("erisc", folder.rfind('/')) != std::string::npos) == (strstr(core_type, "ETH") != nullptr)) {
            refused[folder] = path;
        }
    }
    /* Some releases also refuse a program that fills the buffer exactly. */
    const unsigned long excess_bytes = ++current.refusals <= careful_tries ? std::max(size - limit, 1UL) : size;
    const Choice smaller = ask_wrapper(refused, excess_bytes);
    if (!is_usable(smaller)) {
        tell_server(NEWS_CANNOT_SHRINK);
        return false;
    }
    for (const auto &[folder, path] : smaller) {
        current.choice[folder] = path;
    }
    return smaller != refused;
}

void remember(const Choice &choice) {
    const std::lock_guard lock(process.mutex);
    process.known_choices.push_back(choice);
    std::ofstream(choice.begin()->first + "/" SMALLER_FOR_PROGRAMS, std::ios::app) << join(choice, '\t') + '\n';
}

void finalize_until_it_fits(Fitting &current, finalize_function *real, void *program, void *device) {
    for (;;) {
        try {
            real(program, device);
            return;
        } catch (const KnownChoice &) {
            continue;
        } catch (const std::exception &error) {
            if (!choose_smaller(current, error.what())) {
                throw;
            }
        }
    }
}

void finalize(finalize_function *real, void *program, void *device) {
    if (fitting != nullptr) {
        real(program, device);
        return;
    }
    Fitting current;
    fitting = &current;
    try {
        finalize_until_it_fits(current, real, program, device);
    } catch (...) {
        fitting = nullptr;
        for (const auto &[place, whole] : current.swapped) {
            *place = whole;
        }
        throw;
    }
    fitting = nullptr;
    if (current.refusals != 0) {
        remember(current.choice);
    }
    if (!current.choice.empty()) {
        tell_server(NEWS_SMALLER_BUILDS + join(current.choice, '\n'));
    }
}

} // namespace

extern "C" __attribute__((visibility("default"))) const refit dprint_refit = {load, old_load, finalize, see_images};
