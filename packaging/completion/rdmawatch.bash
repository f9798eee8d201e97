# shellcheck shell=bash
# Completion for rdmawatch. Commands and flags are read from --help, so they are those of the installed version.

_rdmawatch() {
  local cur prev words cword split
  _init_completion -s || return

  local commands command="" word
  commands=$("$1" --help 2>/dev/null | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p')
  for word in "${words[@]:1:cword-1}"; do
    if [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* ]]; then command=$word; fi
  done

  local help choices=""
  help=$("$1" ${command:+"$command"} --help 2>/dev/null | grep '^  -')
  if [[ $prev == --log.level ]]; then
    choices="debug info warn error"
  elif [[ $prev == --* && $help =~ "$prev {"([a-z,-]+) ]]; then
    choices=${BASH_REMATCH[1]//,/ }
  elif [[ $prev == --* && $help == *"$prev DIR"* ]]; then
    _filedir -d
  elif [[ $prev == --* && $help == *"$prev FILE"* ]]; then
    _filedir
  elif $split || [[ $prev == --* && $help == *"$prev "[[A-Z]* ]]; then
    return
  elif [[ $cur == -* ]]; then
    choices=$(sed -n 's/^  \(-.,\)\{0,1\}\(--[a-z.-]*\).*/\2/p' <<<"$help")
  elif [[ -z $command ]]; then
    choices=$commands
  elif [[ $command == explain || $command == check-config ]]; then
    _filedir
  elif [[ $command == maintenance && " ${words[*]:1:cword-1} " != *\ @(start|end)\ * ]]; then
    choices="start end"
  elif [[ $command == probe || $command == selftest ]]; then
    _known_hosts_real -- "$cur"
  fi
  [[ -z $choices ]] || mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _rdmawatch rdmawatch
