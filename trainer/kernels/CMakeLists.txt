# The CPU's inner loops know nothing of LibTorch, whose own copy of oneDNN's headers must stay out of them.
add_library(qestrel_cpu_kernels OBJECT cpu/attention.cpp cpu/int16.cpp cpu/largest.cpp cpu/matmul.cpp cpu/run_rows.cpp)
target_link_libraries(qestrel_cpu_kernels PRIVATE qestrel_options DNNL::dnnl OpenMP::OpenMP_CXX)
# These let loops with sqrt and comparisons vectorise. Unlike -ffast-math they keep NaN and the order of sums.
target_compile_options(qestrel_cpu_kernels PRIVATE -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast)
if(QESTREL_SANITIZE STREQUAL thread) # It would make them too slow for the tests, and cannot see OpenMP's barriers
  set_source_files_properties(cpu/attention.cpp cpu/int16.cpp cpu/run_rows.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=thread")
endif()

add_library(qestrel_kernels STATIC
  add_norm.cpp attention.cpp compute.cpp cpu/backend.cpp cpu/products.cpp cross_entropy.cpp differentiable.cpp dispatch.cpp
  gather.cpp gru.cpp linear.cpp lstm.cpp step.cpp update.cpp)
# oneDNN must be loaded before LibTorch, whose own copy exports some of the same symbols. They would take over the
# set-up of its GEMM kernels, and leave int8 without VNNI to reference code that is ten times slower.
target_link_options(qestrel_kernels INTERFACE "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:DNNL::dnnl>,--pop-state")
target_link_libraries(qestrel_kernels PUBLIC qestrel_cluster torch PRIVATE qestrel_cpu_kernels OpenMP::OpenMP_CXX)

if(QESTREL_CUDA)
  add_library(qestrel_cuda_kernels OBJECT cuda/run_rows.cu cuda/sentence_attention.cu)
  target_link_libraries(qestrel_cuda_kernels PRIVATE qestrel_options)
  target_compile_options(qestrel_cuda_kernels PRIVATE $<$<BOOL:${QESTREL_WERROR}>:--Werror=all-warnings>)
  target_sources(qestrel_kernels PRIVATE cuda/backend.cpp cuda/graphs.cpp cuda/library_attention.cpp)
  target_link_libraries(qestrel_kernels PRIVATE qestrel_cuda_kernels CUDA::cublas CUDA::cudart)
else()
  target_sources(qestrel_kernels PRIVATE cuda/absent.cpp)
endif()
