find_package(simdjson REQUIRED)
landfall_library(sources landfall_rows landfall_compiler landfall_postgres simdjson::simdjson)

pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET GLOBAL libmariadb)
pkg_check_modules(odbc REQUIRED IMPORTED_TARGET GLOBAL odbc)
find_library(CSV csv REQUIRED)
target_link_libraries(landfall_sources PRIVATE PkgConfig::mariadb ${CSV} PUBLIC PkgConfig::odbc)
landfall_embed(landfall_sources postgres_source_queries ${CMAKE_CURRENT_SOURCE_DIR}/postgres/sql)
