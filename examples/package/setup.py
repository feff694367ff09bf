from cukiln.packaging import CUDAExtension, setup

setup(
    name="softshrink",
    version="1.0",
    packages=["softshrink"],
    ext_modules=[CUDAExtension("softshrink._C", ["csrc/bindings.cpp", "csrc/shrink.cu"])],
)
