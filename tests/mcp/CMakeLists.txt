add_subdirectory(suite)

# The official SDK's client and the conformance suite drive the program. setup.sh installs them.
find_program(NODE node REQUIRED)
add_test(NAME mcp_sdk COMMAND ${NODE} --test sdk.test.ts conformance.test.ts WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(mcp_sdk PROPERTIES TIMEOUT 900 ENVIRONMENT "LANDFALL=$<TARGET_FILE:landfall>")
