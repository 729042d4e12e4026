# Bash completion for tt-dprint. Commands, options and most choices come from its --help.
_tt_dprint() {
    local tool=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words
    local systems="wormhole blackhole grayskull n150 n300 t3000 galaxy p150 p300"
    if [ "$COMP_CWORD" -eq 1 ]; then
        words="--help --version $("$tool" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')"
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        words= # the command of exec has options of its own
    elif [[ $current == -* ]]; then
        words=$("$tool" "$command" --help 2> /dev/null | sed -n 's/^  ... \(--[a-z0-9-]*\).*/\1/p')
    elif [[ $previous == --device ]]; then
        words="pcie ttsim: emu:${systems// / emu:}"
    elif [[ $previous == emu || ($previous == : && ${COMP_WORDS[COMP_CWORD - 2]} == emu) ]]; then
        words=$systems # Bash starts a new word at the colon
    elif [[ $previous == --find ]]; then
        words="nan inf nan,inf"
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        words=$("$tool" "$command" --help 2> /dev/null | sed -n "s/^  ... $previous \([a-z|]\+\) .*/\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _tt_dprint tt-dprint
