#!/bin/sh
# Checks ring.pml in all three modes, and that it catches each planted bug.
set -eu
model=$(dirname "$(readlink -f "$0")")/ring.pml
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

check() {
    spin -DMODE="$1" -DBUG="$2" -a "$model"
    cc -DSAFETY -w pan.c -o pan
    ./pan -m100000 > report || true
    echo "mode $1, bug $2: $(grep -o 'errors: .*' report), $(grep -o '[0-9]* states, stored' report)"
    grep -q "errors: $3" report && ! grep -q 'depth too small' report
}

check 0 0 0
check 1 0 0
check 2 0 0
check 0 1 1 # a wait without an end
check 0 2 1 # publishing before storing
check 2 3 1 # trusting a look during which the ring moved
check 0 4 1 # releasing before copying
check 1 5 1 # showing drops ahead of unread records
