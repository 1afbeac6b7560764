landfall_test(mcp landfall_compiler landfall_sources landfall_support stand_in)
target_sources(mcp_test PRIVATE ../../odbc/suite/server.cpp ../../odbc/suite/oracle_server.cpp)
target_compile_definitions(mcp_test PRIVATE STAND_IN_DRIVER="$<TARGET_FILE:stand_in_driver>")
add_dependencies(mcp_test stand_in_driver landfall)
