#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/support/command.hpp"
#include "cli/support/description_flags.hpp"
#include "database/database.hpp"

namespace temper::impl::cli {

// Each is defined in the file of its name.
void add_db_check(Command db);
void add_db_evaluate(Command db);
void add_db_export(Command db);
void add_db_import(Command db);
void add_db_list(Command db);
void add_db_lookup(Command db);
void add_db_merge(Command db);

/// --db: one folder and nothing else. Without it, the user's folder and the shipped records.
struct DatabaseFlag {
  std::optional<std::string> given;

  void add_to(Command& command);

  std::string folder() const;

  /// Rejects a folder that was named but does not exist.
  Database open() const;

  Database open_for_adding() const;
};

/// Rejects a kernel that has no records, listing those that have.
void require_kernel(const IndexedFiles& files, const std::string& kernel);

/// Adds the files' records, and reports how many were new and which defaults changed.
Outcome add_records(const Database& database, const std::string& folder,
                    std::span<const RecordFile> files);

/// Adds the problems of the user's files that have too few trials to count as tuned, if any.
void report_thin_problems(const IndexedFiles& files, Outcome& outcome);

Json identity_json(const Identity& identity);
Json task_json(const Task& task);
Json config_json(const Config& config);

}  // namespace temper::impl::cli
