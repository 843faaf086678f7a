#compdef controller
# Completes controller in zsh, by asking the program.

local -a before reply
before=("${(@)words[2,CURRENT-1]}")
compset -P 1 '--*=' && before+=("${IPREFIX%=}" '=')
reply=(${(f)"$(${~words[1]} complete "${before[@]}" "$PREFIX" 2>/dev/null)"})
compadd -- ${reply[2,-1]}
[[ $reply[1] == files ]] && _files
return 0
