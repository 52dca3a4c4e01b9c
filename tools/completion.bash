# Bash completion for orrery and orrery-report. Commands, options and choices are read from
# --help, so they cannot fall out of date.

_orrery_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# Takes a help text, the word being typed and the one before. Offering nothing completes files.
_orrery_options() {
    local labels
    labels=$(sed -nE 's/^  (-., )?(-[^ ]+( [^ ]+)*).*/\2/p' <<<"$1")
    if [[ $2 == -* ]]; then
        _orrery_offer "$(grep -oE -- '--[a-z-]+' <<<"$labels" | sort -u)" "$2"
    else
        _orrery_offer "$(awk -v option="$3" '$1 == option && gsub(/\|/, " ", $2) { print $2 }' \
            <<<"$labels")" "$2"
    fi
}

_orrery() {
    local program=${1/#\~/$HOME} command=${COMP_WORDS[1]}
    if [[ $COMP_CWORD = 1 || $command = help ]]; then
        _orrery_offer "$("$program" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')
            --help --version" "$2"
    else
        _orrery_options "$("$program" "$command" --help 2>/dev/null)" "$2" "$3"
    fi
}

_orrery_report() {
    COMPREPLY=()
    [[ $2 != -* ]] || _orrery_options "$("${1/#\~/$HOME}" --help)" "$2" "$3"
}

complete -o default -F _orrery orrery
complete -o default -F _orrery_report orrery-report
