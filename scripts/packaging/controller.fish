# Completes controller in fish, by asking the program.

function __saccade_controller
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -l flag ''
    if set -l parts (string match -r -- '^(--[^=]+)=(.*)' "$last")
        set -a words $parts[2] =
        set flag $parts[2]=
        set last $parts[3]
    end
    set -l reply ($words[1] complete $words[2..] "$last" 2>/dev/null)
    test "$reply[1]" = files; and set -a reply (__fish_complete_path "$last")
    printf '%s\n' $flag$reply[2..]
end

complete -c controller -f -a '(__saccade_controller)'
