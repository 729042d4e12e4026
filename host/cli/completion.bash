# Bash completion for tt-dprint. Commands, options and choices come from its --help.
_tt_dprint() {
    local current=$2 previous=$3 words
    if [ "$COMP_CWORD" -eq 1 ]; then
        words="--help --version $("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')"
    elif [[ $current == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2> /dev/null | sed -n 's/^  ... \(--[a-z0-9-]*\).*/\1/p')
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2> /dev/null | sed -n "s/^  ... $previous \([a-z|]\+\) .*/\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _tt_dprint tt-dprint
