#compdef rdmawatch
# Commands and flags are read from --help, so they are those of the installed version.

local program=$words[1] command line text action
local -a commands specs match mbegin mend

for line in ${(f)"$($program --help 2>/dev/null | sed -n '/^Subcommands:/I,/^$/p')"}; do
  [[ $line =~ '^  ([a-z][a-z-]*) +(.*)' ]] && commands+=("$match[1]:$match[2]")
done
for line in $words[2,CURRENT-1]; do
  [[ -z $command ]] && (( ${${(@)commands%%:*}[(Ie)$line]} )) && command=$line
done

for line in ${(f)"$($program $command --help 2>/dev/null)"}; do
  [[ $line =~ '^  (-.,)?(--[a-z.-]+)( ([[{A-Z][^ ]*))?(.*  +(.*))?' ]] || continue
  text=${match[6]//[][]/}
  case $match[2]/$match[4] in
    --log.level/*) action='(debug info warn error)' ;;
    */\{*) action="(${${match[4]:1:-1}//,/ })" ;;
    */FILE) action=_files ;;
    */DIR) action='_files -/' ;;
    *) action=' ' ;;
  esac
  if [[ -n $match[4] ]]; then specs+=("$match[2]=[$text]:value:$action"); else specs+=("$match[2]""[$text]"); fi
done

case $command in
  explain | check-config) specs+=('*:file:_files') ;;
  maintenance) specs+=('2:action:(start end)' '*:port:()') ;;
  probe | selftest) specs+=('2:host:_hosts') ;;
esac
_arguments $specs '1:command:{_describe command commands}'
