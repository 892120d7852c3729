#!/bin/sh
total=0
while read -r amount; do total=$((total + amount)); done <"$1"
echo "$total"
