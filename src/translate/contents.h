#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "source/globals.h"
#include "source/kernels.h"
#include "translate/bundle.h"
#include "translate/translate.h"

namespace cukiln::detail {

/// The kernels and globals of a bundle's sources, by name.
///
/// Bundle -> Scan (each source, for the typical target) -> Contents, which a module answers from.
/// Where sources have different ones of one name, each has its file's name in front: `a.cu::fill`.
/// An overload has its parameters' types behind: `fill(float*, int)`.
class Contents {
 public:
  explicit Contents(const Bundle& bundle);

  const std::vector<std::string>& kernel_names() const { return kernel_names_; }

  const std::vector<GlobalDeclaration>& globals() const { return globals_; }

  /// The kernels' names, with each overload by itself.
  std::vector<std::string> each_kernel() const;

  /// Which of those the instance is of.
  std::string listed_name(const Instance& instance) const;

  /// These two take a name with or without its namespaces, and throw `ArgumentError` for no match.
  const KernelDeclaration& find_kernel(std::string_view name) const;
  const GlobalDeclaration& find_global(std::string_view name) const;

  /// The kernels that `name` may mean: all overloads, unless it has one's types behind it.
  std::vector<const KernelDeclaration*> find_overloads(std::string_view name) const;

 private:
  /// A kernel that cannot be read fails when it is asked for, and so does not block the others.
  struct Reading {
    std::string name;
    std::size_t source = 0;
    /// Its definition's text; empty for a prototype, whose kernel is in a linked binary.
    std::string definition;
    KernelDeclaration kernel;
    std::exception_ptr failure;
    /// With several definitions, one reading for each, whose `name` is `(float*, int)`.
    std::vector<Reading> overloads;
  };

  static std::vector<Reading> read_overloads(const Scan& scan, const std::string& name,
                                             Draft& draft);
  void add_kernel(const Bundle& bundle, const Scan& scan, const std::string& name, Draft& draft);
  /// Those that an `#if` shows to other targets only.
  void add_hidden_kernels(const Bundle& bundle, const Scan& typical);
  void add_globals(const Bundle& bundle, const Scan& scan);

  std::vector<Reading> kernels_;
  std::vector<std::string> kernel_names_;
  std::vector<GlobalDeclaration> globals_;
  std::vector<std::string> global_names_;
};

}  // namespace cukiln::detail
