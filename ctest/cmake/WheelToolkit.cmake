# A wheel is built with the nvcc that pyproject.toml asks for, whatever the machine has, so that its
# emulator serves programs of the version that the extra `nvcc` installs.

find_path(ASSAY_WHEEL_TOOLKIT bin/nvcc PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES nvidia/cu13
          NO_DEFAULT_PATH NO_CACHE REQUIRED)
# The linker and nvcc look for these names, which a wheel cannot hold.
file(CREATE_LINK libcudart.so.13 ${ASSAY_WHEEL_TOOLKIT}/lib/libcudart.so SYMBOLIC)
file(CREATE_LINK lib ${ASSAY_WHEEL_TOOLKIT}/lib64 SYMBOLIC)
set(CMAKE_CUDA_COMPILER ${ASSAY_WHEEL_TOOLKIT}/bin/nvcc CACHE FILEPATH "" FORCE)
