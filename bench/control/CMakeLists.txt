find_package(benchmark REQUIRED)
add_executable(policy_bench EXCLUDE_FROM_ALL policy.cpp)
target_link_libraries(policy_bench PRIVATE landfall_control benchmark::benchmark_main)
