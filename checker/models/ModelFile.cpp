// Reads a model file from YAML nodes, so that each mistake is reported where it stands.

#include "models/ModelFile.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace streamtidy::models {
namespace {

namespace yaml = llvm::yaml;

constexpr llvm::StringLiteral MemoryKinds[] = {"device", "pool", "pinned", "managed", "pageable"};

class Reader {
public:
  explicit Reader(llvm::MemoryBufferRef text) : name(text.getBufferIdentifier()) {
    sources.setDiagHandler(onSyntaxError, this);
    stream.emplace(text, sources);
  }

  llvm::Expected<ModelFile> read() {
    rejectPastedCharacters();
    if (!error.empty())
      return llvm::createStringError(error);
    yaml::document_iterator document = stream->begin();
    readRoot(document->getRoot());
    if (error.empty() && ++document != stream->end())
      fail(document->getRoot(), "a model file holds one YAML document");
    if (!error.empty())
      return llvm::createStringError(error);
    return std::move(file);
  }

private:
  using EntryVisitor =
      llvm::function_ref<void(llvm::StringRef key, yaml::Node *keyNode, yaml::Node *value)>;

  static void onSyntaxError(const llvm::SMDiagnostic &diagnostic, void *self) {
    auto &reader = *static_cast<Reader *>(self);
    reader.failAt(diagnostic.getLoc(), diagnostic.getMessage());
  }

  /// The parser would stumble over these later, and blame something else.
  void rejectPastedCharacters() {
    const llvm::StringRef all = sources.getMemoryBuffer(sources.getMainFileID())->getBuffer();
    const auto at = [](llvm::StringRef line, size_t offset) {
      return llvm::SMLoc::getFromPointer(line.data() + offset);
    };
    if (all.contains('\0'))
      return fail(nullptr, "not UTF-8 text; save the file as UTF-8");
    for (llvm::StringRef line : llvm::split(all, '\n')) {
      line = line.split('#').first.rtrim();
      if (const size_t indent = line.find_first_not_of(' '); line.substr(indent).starts_with('\t'))
        failAt(at(line, indent), "YAML does not allow tabs for indentation; use spaces");
      if (const size_t space = line.find("\u00a0"); space != llvm::StringRef::npos)
        failAt(at(line, space), "a no-break space; replace it with a plain one");
      if (line.starts_with("```"))
        failAt(at(line, 0), "a Markdown code fence; remove the line");
    }
  }

  std::string positionOf(llvm::SMLoc location) const {
    if (!location.isValid() || !sources.FindBufferContainingLoc(location))
      return name + ":1:1";
    auto [line, column] = sources.getLineAndColumn(location);
    return name + ":" + std::to_string(line) + ":" + std::to_string(column);
  }

  void failAt(llvm::SMLoc location, const llvm::Twine &cause) {
    if (error.empty())
      error = positionOf(location) + ": " + cause.str();
  }

  void fail(const yaml::Node *node, const llvm::Twine &cause) {
    failAt(node ? node->getSourceRange().Start : llvm::SMLoc(), cause);
  }

  void failUnknown(const yaml::Node *node, llvm::StringRef what, llvm::StringRef word,
                   llvm::ArrayRef<llvm::StringRef> known) {
    fail(node, "unknown " + what + " '" + word + "'; expected one of: " + llvm::join(known, ", "));
  }

  std::string text(yaml::Node *node) {
    llvm::SmallString<64> storage;
    if (auto *scalar = llvm::dyn_cast_or_null<yaml::ScalarNode>(node))
      return scalar->getValue(storage).str();
    fail(node, llvm::isa_and_nonnull<yaml::AliasNode>(node)
                   ? "a value that starts with '*' needs quotes in YAML"
                   : "expected a single value");
    return "";
  }

  bool flag(yaml::Node *node) {
    const std::string word = text(node);
    const std::optional<bool> value = yaml::parseBool(word);
    if (!value)
      failUnknown(node, "value", word, {"true", "false"});
    return value.value_or(false);
  }

  void forEachEntry(yaml::Node *node, EntryVisitor visit) {
    auto *mapping = llvm::dyn_cast_or_null<yaml::MappingNode>(node);
    if (!mapping)
      return fail(node, "expected 'key: value' entries");
    llvm::StringSet<> seen;
    // A collection must be walked to its end even after an error.
    for (yaml::KeyValueNode &entry : *mapping) {
      const std::string key = text(entry.getKey());
      if (!seen.insert(key).second)
        fail(entry.getKey(), "'" + key + "' is given twice");
      if (error.empty())
        visit(key, entry.getKey(), entry.getValue());
    }
  }

  /// A list of one item may be written as that item.
  void forEachItem(yaml::Node *node, llvm::function_ref<void(yaml::Node *)> visit) {
    if (auto *sequence = llvm::dyn_cast_or_null<yaml::SequenceNode>(node)) {
      for (yaml::Node &item : *sequence)
        if (error.empty())
          visit(&item);
    } else if (!llvm::isa_and_nonnull<yaml::NullNode>(node)) {
      visit(node);
    }
  }

  std::vector<std::string> texts(yaml::Node *node) {
    std::vector<std::string> items;
    forEachItem(node, [&](yaml::Node *item) { items.push_back(text(item)); });
    return items;
  }

  void readRoot(yaml::Node *root) {
    bool hasVersion = false;
    bool onlyIfUnseen = false;
    if (!llvm::isa_and_nonnull<yaml::NullNode>(root))
      forEachEntry(root, [&](llvm::StringRef key, yaml::Node *keyNode, yaml::Node *value) {
        if (key == "version") {
          hasVersion = true;
          readVersion(value);
        } else if (key == "functions") {
          forEachItem(value, [&](yaml::Node *item) { readFunction(item); });
        } else if (key == "only-if-unseen") {
          onlyIfUnseen = flag(value);
        } else if (key == "definitions") {
          readDefinitions(value);
        } else if (key == "types") {
          readTypes(value);
        } else if (key == "names") {
          forEachEntry(value, [&](llvm::StringRef role, yaml::Node *roleNode, yaml::Node *words) {
            file.names.push_back(
                {role.str(), texts(words), positionOf(roleNode->getSourceRange().Start)});
          });
        } else if (key == "renames") {
          forEachEntry(value, [&](llvm::StringRef from, yaml::Node *, yaml::Node *targets) {
            for (std::string &to : texts(targets))
              file.renames.push_back({from.str(), std::move(to)});
          });
        } else {
          failUnknown(keyNode, "key", key,
                      {"version", "functions", "definitions", "types", "names", "renames",
                       "only-if-unseen"});
        }
      });
    for (FunctionModel &model : file.functions)
      model.onlyIfUnseen |= onlyIfUnseen;
    if (!hasVersion)
      fail(nullptr, "missing 'version: " + llvm::Twine(ModelFile::Version) + "'");
  }

  void readVersion(yaml::Node *node) {
    const std::string version = text(node);
    if (version != std::to_string(ModelFile::Version))
      fail(node, "model format version '" + version + "' is not supported; this release reads " +
                     llvm::Twine(ModelFile::Version));
  }

  void readDefinitions(yaml::Node *node) {
    if (!file.functions.empty())
      fail(node, "'definitions' must come before 'functions'");
    forEachEntry(node, [&](llvm::StringRef key, yaml::Node *keyNode, yaml::Node *value) {
      llvm::SmallVector<llvm::StringRef, 4> words;
      llvm::SplitString(key, words, "(), ");
      if (words.empty())
        return fail(keyNode, "a definition needs a name");
      Definition definition{{words.begin() + 1, words.end()}, readValue(Key::Value, value)};
      definitions[words.front()] = std::move(definition);
    });
  }

  void readTypes(yaml::Node *node) {
    forEachEntry(node, [&](llvm::StringRef key, yaml::Node *keyNode, yaml::Node *value) {
      const auto role = llvm::StringSwitch<std::optional<TypeRole>>(key)
                            .Case("stream", TypeRole::Stream)
                            .Case("stream-wrapper", TypeRole::StreamWrapper)
                            .Case("pointer-wrapper", TypeRole::PointerWrapper)
                            .Case("address", TypeRole::Address)
                            .Case("element", TypeRole::Element)
                            .Case("stream-holder", TypeRole::StreamHolder)
                            .Case("tensor", TypeRole::Tensor)
                            .Default(std::nullopt);
      if (!role)
        return failUnknown(keyNode, "key", key,
                           {"stream", "stream-wrapper", "pointer-wrapper", "address", "element",
                            "stream-holder", "tensor"});
      for (std::string &pattern : texts(value))
        file.types.emplace_back(*role, std::move(pattern));
    });
  }

  void readFunction(yaml::Node *node) {
    FunctionModel model;
    bool hasEffects = false;
    forEachEntry(node, [&](llvm::StringRef key, yaml::Node *keyNode, yaml::Node *value) {
      if (key == "name") {
        model.position = positionOf(keyNode->getSourceRange().Start);
        forEachItem(value, [&](yaml::Node *item) { model.names.push_back(readName(item)); });
      } else if (key == "parameters") {
        model.parameters = texts(value);
      } else if (key == "signature") {
        model.signature = readSignature(value);
      } else if (key == "returns") {
        model.returns = texts(value);
      } else if (key == "class") {
        model.classes = texts(value);
      } else if (key == "result") {
        model.results = texts(value);
      } else if (key == "header") {
        model.headers = texts(value);
      } else if (key == "only-if-unseen") {
        model.onlyIfUnseen = flag(value);
      } else if (key == "effects") {
        hasEffects = true;
        forEachItem(value, [&](yaml::Node *item) { readEffects(item, model); });
      } else {
        failUnknown(keyNode, "key", key,
                    {"name", "parameters", "class", "result", "header", "only-if-unseen", "effects",
                     "signature", "returns"});
      }
    });
    if (model.names.empty())
      fail(node, "a function needs a 'name'");
    if (!hasEffects)
      fail(node, "a function needs 'effects'; write 'effects: []' if it has none");
    if (model.signature && !model.classes.empty())
      for (const std::string &method : std::exchange(model.names, {}))
        for (const std::string &owner : model.classes)
          model.names.push_back((llvm::Twine(owner) + "." + method).str());
    file.functions.push_back(std::move(model));
  }

  /// `self: array, stream: stream = state(stream), *rest`
  std::vector<PythonParameter> readSignature(yaml::Node *node) {
    static constexpr llvm::StringRef Roles[] = {
        "",       "array",           "flag",  "number", "device",
        "stream", "blocking-stream", "event", "handle", "nonzero-handle"};
    const std::string source = text(node);
    llvm::SmallVector<llvm::StringRef, 8> written;
    llvm::SplitString(source, written, ",");
    std::vector<PythonParameter> parameters;
    for (const llvm::StringRef each : written) {
      const auto [declaration, fallback] = each.split('=');
      const auto [parameter, role] = declaration.split(':');
      const auto *known = llvm::find(Roles, role.trim());
      if (known == std::end(Roles))
        failUnknown(node, "role", role.trim(), llvm::ArrayRef(Roles).drop_front());
      parameters.push_back(
          {parameter.trim().str(), static_cast<PythonParameter::Role>(known - Roles)});
      if (fallback.empty())
        continue;
      if (llvm::Expected<Expression> value = Expression::parse(fallback, &definitions))
        parameters.back().fallback = std::move(*value);
      else
        fail(node, "in '" + fallback.trim() + "': " + llvm::toString(value.takeError()));
    }
    return parameters;
  }

  /// Rejects the spellings that are natural to write but could never match.
  std::string readName(yaml::Node *node) {
    const std::string written = text(node);
    llvm::StringRef name = written;
    name.consume_front("::");
    // Python's operations have names such as `?.<index>`.
    if (!name.starts_with("<") && !name.contains(".<") && !name.contains(">.") &&
        name.split("operator").first.find_first_of("<( ") != llvm::StringRef::npos)
      fail(node, "write '" + written +
                     "' as a qualified name alone, without template arguments or "
                     "parameters; 'class' and 'parameters' select among overloads");
    return name.str();
  }

  void readEffects(yaml::Node *node, FunctionModel &model) {
    if (llvm::isa_and_nonnull<yaml::ScalarNode>(node))
      return readEffect(text(node), node, nullptr, model);
    forEachEntry(node, [&](llvm::StringRef key, yaml::Node *keyNode, yaml::Node *value) {
      readEffect(key, keyNode, value, model);
    });
  }

  void readEffect(llvm::StringRef effectName, yaml::Node *nameNode, yaml::Node *operands,
                  FunctionModel &model) {
    const auto *schema = llvm::find_if(
        effectSchemas(), [&](const EffectSchema &known) { return known.name == effectName; });
    if (schema == effectSchemas().end()) {
      std::vector<llvm::StringRef> known;
      for (const EffectSchema &each : effectSchemas())
        known.push_back(each.name);
      return failUnknown(nameNode, "effect", effectName, known);
    }
    Effect effect{.kind = schema->kind};
    if (operands && !llvm::isa<yaml::NullNode>(operands))
      forEachEntry(operands, [&](llvm::StringRef key, yaml::Node *keyNode, yaml::Node *value) {
        readOperand(*schema, key, keyNode, value, effect);
      });
    for (Key key : schema->required)
      if (!effect.find(key))
        fail(nameNode, "'" + effectName + "' needs '" + spelling(key) + "'");
    model.effects.push_back(std::move(effect));
  }

  void readOperand(const EffectSchema &schema, llvm::StringRef keyName, yaml::Node *keyNode,
                   yaml::Node *value, Effect &effect) {
    std::vector<Key> keys = schema.required;
    llvm::append_range(keys, schema.optional);
    keys.push_back(Key::When);
    const auto key = llvm::find_if(keys, [&](Key known) { return spelling(known) == keyName; });
    if (key == keys.end())
      return failUnknown(keyNode, "key", keyName, llvm::to_vector(llvm::map_range(keys, spelling)));
    const auto add = [&](yaml::Node *item) {
      effect.operands.push_back(
          {*key, isWord(*key) ? readWord(*key, item) : readValue(*key, item)});
    };
    if (isList(*key))
      forEachItem(value, add);
    else
      add(value);
  }

  Expression readWord(Key key, yaml::Node *node) {
    Expression word{.name = text(node)};
    if (key == Key::Memory && !llvm::is_contained(MemoryKinds, word.name))
      failUnknown(node, "memory", word.name, llvm::to_vector_of<llvm::StringRef>(MemoryKinds));
    return word;
  }

  Expression readValue(Key key, yaml::Node *node) {
    const std::string source = text(node);
    llvm::Expected<Expression> expression = Expression::parse(source, &definitions);
    if (!expression) {
      fail(node, "in '" + source + "': " + llvm::toString(expression.takeError()));
      return {};
    }
    if (isPlace(key) && !expression->isAssignable())
      fail(node, "'" + spelling(key) + "' needs a place to assign, such as \"*arg0\" or result");
    return std::move(*expression);
  }

  std::string name;
  llvm::SourceMgr sources;
  std::optional<yaml::Stream> stream;
  ModelFile file;
  Definitions definitions;
  std::string error;
};

} // namespace

bool matchesPattern(llvm::StringRef pattern, llvm::StringRef name) {
  // The star of `operator*` is part of the name.
  const size_t star = pattern.find('*');
  if (star == llvm::StringRef::npos || pattern.substr(0, star).ends_with("operator"))
    return pattern == name;
  if (!name.consume_front(pattern.take_front(star)))
    return false;
  pattern = pattern.drop_front(star + 1);
  while (pattern.contains('*')) {
    const auto [piece, rest] = pattern.split('*');
    const size_t found = name.find(piece);
    if (found == llvm::StringRef::npos)
      return false;
    name = name.drop_front(found + piece.size());
    pattern = rest;
  }
  return name.ends_with(pattern);
}

bool FunctionModel::has(Effect::Kind kind) const {
  return llvm::any_of(effects, [&](const Effect &effect) { return effect.kind == kind; });
}

llvm::Expected<ModelFile> ModelFile::read(llvm::MemoryBufferRef text) {
  return Reader(text).read();
}

} // namespace streamtidy::models
