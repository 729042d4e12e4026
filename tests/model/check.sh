#!/bin/sh
# Checks the models of the ring protocol, and that they catch each planted bug.
set -eu
models=$(dirname "$(readlink -f "$0")")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# check ERRORS MODEL DEFINITION...
check() {
    errors=$1
    model=$2
    shift 2
    spin "$@" -a "$models/$model.pml" > /dev/null
    cc -DSAFETY -DNOREDUCE -w pan.c -o pan
    ./pan -m100000 > report || true
    echo "$model $*: $(grep -o 'errors: .*' report), $(grep -o '[0-9]* states, stored' report)"
    grep -q "errors: $errors" report
    if grep -q 'depth too small' report; then
        exit 1
    fi
}

check 0 ring -DMODE=WAIT -DMUTES=0 -DBUG=0
check 0 ring -DMODE=WAIT -DMUTES=1 -DBUG=0
check 0 ring -DMODE=DROP -DMUTES=0 -DBUG=0
check 0 ring -DMODE=OVERWRITE -DMUTES=0 -DBUG=0
check 1 ring -DMODE=WAIT -DMUTES=0 -DBUG=1      # a wait without an end
check 1 ring -DMODE=WAIT -DMUTES=0 -DBUG=2      # publishing before storing
check 1 ring -DMODE=OVERWRITE -DMUTES=0 -DBUG=3 # trusting a look during which the ring moved
check 1 ring -DMODE=WAIT -DMUTES=0 -DBUG=4      # releasing before copying
check 1 ring -DMODE=DROP -DMUTES=0 -DBUG=5      # showing drops ahead of unread records
check 1 ring -DMODE=DROP -DMUTES=0 -DBUG=6      # no mark after a long print has lost its end

check 0 generations -DBUG=0
check 1 generations -DBUG=1 # not reading the generation again
check 1 generations -DBUG=2 # a RISC that starts again without saying so
check 1 generations -DBUG=3 # a new ring with the old generation
