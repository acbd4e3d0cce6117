file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(qestrel
  command.cpp completion.cpp describe.cpp ini.cpp leak_guard.cpp ledger.cpp main.cpp options.cpp recipe.cpp
  shared_options.cpp site.cpp submit.cpp ${commands})
target_compile_definitions(qestrel
  PRIVATE QESTREL_VERSION="${PROJECT_VERSION}" QESTREL_WITH_CUDA=$<BOOL:${QESTREL_CUDA}>)
target_link_libraries(qestrel PRIVATE qestrel_trainer Boost::program_options)
