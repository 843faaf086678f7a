# Completes controller in bash, by asking the program.
# shellcheck shell=bash

_saccade_controller() {
	local words=("${COMP_WORDS[@]:1:COMP_CWORD-1}") reply
	[[ ${COMP_WORDS[COMP_CWORD]} == = ]] && words+=("=")
	mapfile -t reply < <("$1" complete "${words[@]}" "$2" 2>/dev/null)
	COMPREPLY=("${reply[@]:1}")
	if [[ ${reply[0]} == files ]]; then
		compopt -o filenames 2>/dev/null
		mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
	fi
}

complete -F _saccade_controller controller
