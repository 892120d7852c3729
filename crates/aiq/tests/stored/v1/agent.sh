#!/bin/sh
# steady answers everything, but c only once gate/open exists. patchy answers only b.
task=$(cat)
[ "$1 $task" = "steady c" ] && [ ! -e "$(dirname "$0")/gate/open" ] && exit 75
[ "$1" = steady ] || [ "$task" = b ] || exit 0
echo "${task}42" > out.txt
