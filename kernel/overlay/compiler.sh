#!/bin/sh
# Stands in for SFPI's g++ under `tt-dprint exec`, which puts the other three files beside it.
# It adds our flags, and hands each linked file to the server.
here=${0%/*}
output=
previous=
for word; do
    [ "$word" = -c ] && exec "$here/real-compiler" "$@" "@$here/flags"
    [ "$previous" = -o ] && output=$word
    previous=$word
done
"$here/real-compiler" "$@" || exit
[ -f "$output" ] || exit 0
ln -f "$output" "$here/inbox/$$" || exit

# The server clears the print blocks when it first learns where they are. Nothing may run before that.
for _ in $(seq 1000); do
    [ -e "$here/inbox/.uncleared" ] && [ -e "$here/inbox/$$" ] || break
    sleep 0.01
done
