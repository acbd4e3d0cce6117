add_library(qestrel_cluster STATIC
  devices.cpp job_script.cpp ranks.cpp slurm.cpp stop_signals.cpp watchdog.cpp world.cpp)
target_link_libraries(qestrel_cluster PUBLIC qestrel_support PRIVATE Boost::headers Threads::Threads ${CMAKE_DL_LIBS})

# See ranks.h. Programs find it in the lib folder beside their own.
add_library(qestrel_mpi MODULE mpi/collectives.cpp mpi/ranks.cpp)
target_link_libraries(qestrel_mpi PRIVATE qestrel_options MPI::MPI_CXX Threads::Threads)
add_dependencies(qestrel_cluster qestrel_mpi)

if(QESTREL_CUDA)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ENV NCCL_ROOT PATH_SUFFIXES include REQUIRED)
  find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ENV NCCL_ROOT PATH_SUFFIXES lib REQUIRED)
  target_sources(qestrel_cluster PRIVATE nccl_collectives.cpp relayed_collectives.cpp)
  target_include_directories(qestrel_cluster SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(qestrel_cluster PRIVATE CUDA::cudart ${NCCL_LIBRARY})
endif()
