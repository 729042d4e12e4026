#!/bin/sh
# wheel_build.sh CHIP RISC FW|KERNEL FLAG...: compiles one RISC's firmware or kernel in the current folder, from the
# sources of $TT_METAL_RUNTIME_ROOT, with the definitions that tt-metal would pass. The compiler is that of 0.59.
set -eu
chip=$1 risc=$2 build=$3
shift 3
metal=$TT_METAL_RUNTIME_ROOT/tt_metal
case $chip in
wormhole) long=wormhole_b0 tensix=wh flags="-mcpu=tt-wh -DARCH_WORMHOLE" ;;
blackhole) long=blackhole tensix=bh flags="-mcpu=tt-bh -DARCH_BLACKHOLE" ;;
esac
case $risc in
brisc) flags="$flags -DCOMPILE_FOR_BRISC -DPROCESSOR_INDEX=0 -DPROGRAMMABLE_CORE_TYPE=0" ;;
ncrisc) flags="$flags -DCOMPILE_FOR_NCRISC -DPROCESSOR_INDEX=1 -DPROGRAMMABLE_CORE_TYPE=0" ;;
trisc0) flags="$flags -DCOMPILE_FOR_TRISC=0 -DUCK_CHLKC_UNPACK -DTRISC_UNPACK -DPROCESSOR_INDEX=2" ;;
trisc1) flags="$flags -DCOMPILE_FOR_TRISC=1 -DUCK_CHLKC_MATH -DTRISC_MATH -DPROCESSOR_INDEX=3" ;;
trisc2) flags="$flags -DCOMPILE_FOR_TRISC=2 -DUCK_CHLKC_PACK -DTRISC_PACK -DPROCESSOR_INDEX=4" ;;
erisc) flags="$flags -DCOMPILE_FOR_ERISC -DCOMPILE_FOR_AERISC=0 -DERISC -DRISC_B0_HW -DCOOPERATIVE_ERISC
              -DPROCESSOR_INDEX=0 -DPROGRAMMABLE_CORE_TYPE=1" ;;
idle_erisc) flags="$flags -DCOMPILE_FOR_IDLE_ERISC=0 -DERISC -DRISC_B0_HW -DPROCESSOR_INDEX=0 -DPROGRAMMABLE_CORE_TYPE=2" ;;
esac
case $risc in
trisc?) risc=trisc flags="$flags -DPROGRAMMABLE_CORE_TYPE=0 -D__riscv_xtttensix$tensix" ;;
esac
source=$risc.cc
if [ "$build" = KERNEL ]; then
    source=${risc}k.cc
    flags="$flags -DNOC_INDEX=0 -DNOC_MODE=0"
fi
for folder in .. hw/inc hw/inc/internal/ethernet hostdevcommon/api api hw/firmware/src/tt-1xx hw/inc/internal/tt-1xx \
    "hw/inc/internal/tt-1xx/$chip" "hw/inc/internal/tt-1xx/$chip/noc" "hw/inc/internal/tt-1xx/$chip/${long}_defines" \
    "hw/ckernels/$long/metal/common" "hw/ckernels/$long/metal/llk_io" "hw/ckernels/$long/metal/llk_api" \
    tt-llk/common tt-llk/tools/include \
    "tt-llk/tt_llk_$long/common/inc" "tt-llk/tt_llk_$long/llk_lib"; do
    set -- "$@" "-I$metal/$folder"
done
exec "$TT_METAL_RUNTIME_ROOT/runtime/sfpi/compiler/bin/riscv-tt-elf-g++" -std=c++20 -w -Os -fno-exceptions -I. \
    "-I$TT_METAL_RUNTIME_ROOT/runtime/sfpi/include" $flags "$@" \
    "-D${build}_BUILD" -DTENSIX_FIRMWARE -DLOCAL_MEM_EN=0 -DDISPATCH_MESSAGE_ADDR=0 -DPCIE_NOC_X=0 -DPCIE_NOC_Y=3 \
    -DNUM_DRAM_BANKS=12 -DIS_NOT_POW2_NUM_DRAM_BANKS=1 -DNUM_L1_BANKS=72 -DIS_NOT_POW2_NUM_L1_BANKS=1 \
    "$metal/hw/firmware/src/tt-1xx/$source"
