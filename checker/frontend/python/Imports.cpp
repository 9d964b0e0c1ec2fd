// A package is looked for in each folder above the importing file, since `sys.path` is not known.

#include "frontend/python/Imports.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace streamtidy::frontend::python {
namespace {

namespace path = llvm::sys::path;

constexpr unsigned LongestChain = 6;
/// What one file's imports may parse. The rest count as out of view.
constexpr size_t MostImportedBytes = 80'000;

} // namespace

SourceFile &Imports::add(const std::string &filePath, std::string source,
                         llvm::ArrayRef<Span> spans) {
  SourceFile &file =
      *(files[filePath] = std::make_unique<SourceFile>(filePath, std::move(source), spans));
  llvm::SmallVector<llvm::StringRef, 8> parts;
  if (path::stem(filePath) != "__init__")
    parts.push_back(path::stem(filePath));
  for (llvm::StringRef folder = path::parent_path(filePath);
       path::has_parent_path(folder) && environment.exists((folder + "/__init__.py").str());
       folder = path::parent_path(folder))
    parts.push_back(path::filename(folder));
  file.moduleName = llvm::join(llvm::reverse(parts), ".");
  // The models are for a library as its users see it.
  if (parts.empty() || environment.interestOf(parts.back()) & Library)
    file.moduleName.insert(0, ".");
  while (!moduleNames.insert(file.moduleName).second)
    file.moduleName += '_';
  return file;
}

bool Imports::isModule(const std::string &modulePath) const {
  return environment.exists(modulePath + ".py") || environment.exists(modulePath + "/");
}

SourceFile *Imports::load(const std::string &modulePath, llvm::StringRef wanted) {
  const auto [entry, isNew] = candidates.try_emplace(modulePath);
  Candidate &candidate = entry->second;
  if (isNew) {
    candidate.path = modulePath + (environment.exists(modulePath + ".py") ? ".py" : "/__init__.py");
    if (!files.contains(candidate.path))
      candidate.source = environment.read(candidate.path).value_or("");
  }
  if (const auto known = files.find(candidate.path); known != files.end())
    return known->second.get();
  const llvm::StringRef source = candidate.source;
  if (importedBytes > MostImportedBytes ||
      (!source.contains(wanted) && !source.contains("import *")))
    return nullptr;
  if (!candidate.outline)
    candidate.outline.emplace(source);
  const auto [verdict, isFirst] = candidate.isOfInterest.try_emplace(wanted);
  if (isFirst)
    verdict->second =
        candidate.path.ends_with("/__init__.py") ||
        candidate.outline->leadsTo(wanted, [&](llvm::StringRef code) {
          return scanInterests(code, environment.interestOf) & (Stream | Order | Version | Wait);
        });
  if (!verdict->second)
    return nullptr;
  const std::vector<Span> spans = candidate.outline->neededFor([&](llvm::StringRef name) {
    return name == wanted || llvm::any_of(llvm::make_second_range(files), [&](const auto &file) {
             return file->foreignNames.contains(name);
           });
  });
  size_t bytes = importedBytes;
  for (const Span &span : spans)
    bytes += span.end - span.begin;
  if (bytes > MostImportedBytes)
    return nullptr;
  importedBytes = bytes;
  return &add(candidate.path, std::move(candidate.source), spans);
}

Symbol Imports::global(SourceFile &file, llvm::StringRef name, unsigned depth) {
  const auto entry = file.top().bindings.find(name);
  if (entry == file.top().bindings.end()) {
    for (const std::string &module : file.starImports)
      if (Symbol found = member(imported(file, module, depth + 1), name, depth + 1);
          found.definition || found.variableOf)
        return found;
    return {("builtins." + name).str()};
  }
  const Binding &binding = entry->second;
  if (!binding.imported.empty())
    return imported(file, binding.imported, depth + 1);
  if (binding.definition && binding.stores == 1)
    return {.definition = binding.definition};
  return {.name = name.str(), .variableOf = &file};
}

Symbol Imports::imported(const SourceFile &file, llvm::StringRef dotted, unsigned depth) {
  llvm::StringRef rest = dotted.ltrim('.');
  llvm::StringRef folder = path::parent_path(file.path);
  Symbol symbol;
  if (rest.size() < dotted.size()) {
    llvm::StringRef package = file.moduleName;
    if (path::stem(file.path) != "__init__")
      package = package.take_front(package.contains('.') ? package.rfind('.') : 0);
    for (size_t level = dotted.size() - rest.size(); level > 1; --level) {
      folder = path::parent_path(folder);
      package = package.rsplit('.').first;
    }
    symbol = {package.str(), folder.str()};
  } else {
    const auto [head, tail] = rest.split('.');
    symbol.name = head;
    rest = tail;
    for (;
         !(environment.interestOf(head) & Library) && !folder.empty() && symbol.modulePath.empty();
         folder = path::parent_path(folder))
      // Within a package, `import queue` does not mean the `queue.py` beside this file.
      if (!environment.exists((folder + "/__init__.py").str()) &&
          isModule((folder + "/" + head).str()))
        symbol.modulePath = (folder + "/" + head).str();
  }
  for (const llvm::StringRef part : llvm::split(rest, '.'))
    if (!part.empty())
      symbol = member(symbol, part, depth);
  return symbol;
}

Symbol Imports::member(const Symbol &owner, llvm::StringRef name, unsigned depth) {
  Symbol symbol{(owner.name + "." + name).str()};
  if (owner.modulePath.empty() || depth > LongestChain)
    return symbol;
  if (std::string inner = (owner.modulePath + "/" + name).str(); isModule(inner)) {
    symbol.modulePath = std::move(inner);
  } else if (SourceFile *file = load(owner.modulePath, name)) {
    if (Symbol found = global(*file, name, depth); !found.name.starts_with("builtins."))
      return found;
  }
  return symbol;
}

} // namespace streamtidy::frontend::python
