// The allow-lists for PostgreSQL, in the form that `is_listed` takes. Nodes and fields have libpg_query's names.
#pragma once
#include <string_view>

namespace landfall::guard {
inline constexpr std::string_view kQueryNodes =
    " SelectStmt ResTarget ColumnRef A_Star A_Const A_Expr A_ArrayExpr A_Indirection A_Indices BoolExpr NullTest"
    " BooleanTest CaseExpr CaseWhen CoalesceExpr MinMaxExpr FuncCall NamedArgExpr SQLValueFunction TypeCast TypeName"
    " CollateClause SubLink RowExpr GroupingFunc GroupingSet SortBy WindowDef RangeVar RangeSubselect RangeFunction"
    " RangeTableSample JoinExpr CommonTableExpr String Integer Float Boolean BitString List ";

inline constexpr std::string_view kDdlNodes =
    " ColumnDef Constraint IndexElem AlterTableCmd DefElem TableLikeClause PartitionElem PartitionBoundSpec"
    " FunctionParameter TriggerTransition ";

inline constexpr std::string_view kTableCommands =
    " AT_AddColumn AT_DropColumn AT_ColumnDefault AT_DropNotNull AT_SetNotNull AT_AlterColumnType AT_AddConstraint"
    " AT_DropConstraint AT_ValidateConstraint AT_AlterConstraint AT_SetStatistics AT_SetStorage AT_SetRelOptions"
    " AT_ResetRelOptions AT_AddIdentity AT_DropIdentity ";

inline constexpr std::string_view kRelationKinds = " OBJECT_TABLE OBJECT_INDEX OBJECT_VIEW OBJECT_MATVIEW ";

inline constexpr std::string_view kOptions =
    " fillfactor deduplicate_items pages_per_range fastupdate security_barrier security_invoker check_option start"
    " increment minvalue maxvalue cache cycle as language volatility strict parallel cost rows ";

// Each works on its arguments alone, or reads the clock or a definition. None runs text or takes a lock.
inline constexpr std::string_view kPostgresFunctions =
    // Aggregates and windows
    " count sum avg min max stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp bool_and"
    " bool_or every bit_and bit_or bit_xor array_agg string_agg json_agg jsonb_agg json_object_agg jsonb_object_agg"
    " percentile_cont percentile_disc mode row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value"
    " last_value nth_value"
    // Numbers
    " abs ceil ceiling floor round trunc sign mod div power pow sqrt cbrt exp ln log log10 pi degrees radians sin cos"
    " tan asin acos atan atan2 scale min_scale trim_scale width_bucket gcd lcm random num_nulls num_nonnulls"
    // Text and bytes
    " length char_length character_length octet_length bit_length lower upper initcap btrim ltrim rtrim lpad rpad left"
    " right substr substring position strpos overlay replace translate reverse split_part starts_with concat concat_ws"
    " format ascii chr to_hex md5 sha224 sha256 sha384 sha512 encode decode convert_from convert_to get_byte normalize"
    " is_normalized quote_ident quote_literal quote_nullable like_escape similar_to_escape regexp_like regexp_count"
    " regexp_instr regexp_substr regexp_match regexp_matches regexp_replace regexp_split_to_array"
    " regexp_split_to_table string_to_array string_to_table to_tsvector to_tsquery plainto_tsquery gen_random_uuid"
    // Times and conversions
    " now clock_timestamp statement_timestamp transaction_timestamp age extract date_part date_trunc date_bin isfinite"
    " justify_days justify_hours justify_interval make_date make_time make_timestamp make_timestamptz make_interval"
    " timezone overlaps to_char to_date to_timestamp to_number date time timestamp timestamptz text name numeric"
    // Arrays and ranges
    " array_length array_lower array_upper array_ndims array_position array_to_string array_append array_prepend"
    " array_cat array_remove cardinality unnest generate_series generate_subscripts int4range int8range numrange"
    " daterange tsrange tstzrange isempty"
    // JSON
    " to_json to_jsonb row_to_json json_build_object jsonb_build_object json_build_array jsonb_build_array json_typeof"
    " jsonb_typeof json_array_length jsonb_array_length json_each jsonb_each json_each_text jsonb_each_text"
    " json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text json_object_keys"
    " jsonb_object_keys json_extract_path_text jsonb_extract_path_text jsonb_pretty"
    // Definitions and sizes
    " version current_database current_schema pg_typeof pg_column_size format_type pg_get_indexdef pg_get_constraintdef"
    " pg_get_viewdef pg_get_triggerdef pg_get_expr obj_description col_description pg_relation_size pg_table_size"
    " pg_indexes_size pg_total_relation_size pg_size_pretty ";
}  // namespace landfall::guard
