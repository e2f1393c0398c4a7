#!/bin/sh
# Compiles mamba-ssm against the torch of the active environment, and installs it there.
# It needs nvcc of torch's CUDA version, but no card. TORCH_CUDA_ARCH_LIST names the cards to compile for.
set -eu
: "${TORCH_CUDA_ARCH_LIST:?name the compute capabilities of your cards, such as 8.6;9.0}"
lock=$(realpath "$(dirname "$0")/../constraints.txt")
# Otherwise its set-up looks for a ready-made wheel on GitHub.
export MAMBA_FORCE_BUILD=TRUE

source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
cd "$source"
pip install --constraint "$lock" ninja setuptools wheel
pip download --constraint "$lock" --no-deps --no-binary mamba-ssm --no-build-isolation mamba-ssm
tar --extract --strip-components 1 --file mamba_ssm-*.tar.gz
# Leave the C++ standard and the cards to torch: its headers need C++20, and the package asks for C++17.
sed --in-place --expression 's/"-std=c++17",\?//' --expression '/+ cc_flag/d' setup.py
pip install --constraint "$lock" --no-build-isolation .

cd /
python -c 'from mamba_ssm.ops.selective_scan_interface import selective_scan_fn'
