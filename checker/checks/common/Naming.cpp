// What a wrapper keeps in a private member goes by the wrapper's name.

#include "checks/common/Naming.h"

#include <llvm/ADT/StringExtras.h>

namespace streamtidy {
namespace {

using engine::Context;
using engine::FrameId;
using engine::Site;
using engine::Value;

bool isIdentifierPart(char c) { return llvm::isAlnum(c) || c == '_'; }

/// `buf + i * n` is `buf`.
llvm::StringRef withoutOffset(llvm::StringRef text) {
  text.consume_front("&");
  const llvm::StringRef head = text.split('+').first;
  const bool isWhole = head.count('(') == head.count(')') && head.count('[') == head.count(']');
  return isWhole ? head.rtrim() : text;
}

/// The object of a call through a smart pointer is written `p->`.
std::string member(llvm::StringRef object, llvm::StringRef name) {
  return (object + (object.ends_with("->") ? "" : ".") + name).str();
}

enum class Membership : uint8_t {
  None,
  Plain,
  Wrapped, ///< Private, and no other member of its class could be meant.
};

Membership membershipOf(const engine::Program &program, const ir::Type &record,
                        llvm::StringRef name) {
  const auto &fields = program.module.fields;
  for (const ir::FieldId id : record.fields) {
    const ir::Field &field = fields[id];
    if (field.isBase) {
      if (const Membership inherited = membershipOf(program, program.type(field.type), name);
          inherited != Membership::None)
        return inherited;
    } else if (field.name == name) {
      const bool isAlone = llvm::count_if(record.fields, [&](ir::FieldId other) {
                             return fields[other].type == field.type;
                           }) == 1;
      return isAlone && !field.isPublic ? Membership::Wrapped : Membership::Plain;
    }
  }
  return Membership::None;
}

/// The arguments of the call that began the invocation; none if they were not written there.
llvm::ArrayRef<ir::Argument> writtenArguments(const Context &context, FrameId callee) {
  const ir::Function &function = context.functionAt(callee);
  const Site call = context.invocations[callee].call;
  if (!call.isValid() || call.instruction->opcode != ir::Opcode::Call)
    return {};
  // During unwinding, a destructor stands at the call that threw.
  if (function.kind == ir::Function::Kind::Destructor &&
      call.instruction->operands[0] !=
          ir::Operand{ir::Operand::Kind::Function, context.invocations[callee].function})
    return {};
  const auto &arguments =
      context.functionAt(call.frame).callSites[call.instruction->index].arguments;
  return arguments.size() == function.parameters.size() ? llvm::ArrayRef(arguments)
                                                        : llvm::ArrayRef<ir::Argument>();
}

/// The elements of a pack, as in `forward(Args &&...args)`, share one name.
bool namesPack(const ir::Function &function, llvm::StringRef text) {
  const llvm::StringRef root = text.take_while(isIdentifierPart);
  return !root.empty() && llvm::count_if(function.parameters, [&](const ir::Parameter &parameter) {
                            return parameter.name == root;
                          }) > 1;
}

/// Restates a callee's `param.x` or `member` with the caller's argument; empty if it is neither.
std::string inCallersWords(const Context &context, llvm::StringRef text, FrameId callee) {
  const ir::Function &function = context.functionAt(callee);
  const llvm::ArrayRef<ir::Argument> arguments = writtenArguments(context, callee);
  if (function.kind == ir::Function::Kind::Lambda && arguments.size() == 1)
    return text.str();
  text.consume_front("this->");
  const llvm::StringRef root = text.take_while(isIdentifierPart);
  if (root.empty() || arguments.empty() || namesPack(function, root))
    return "";
  for (auto [parameter, argument] : llvm::zip(function.parameters, arguments)) {
    if (parameter.name != root)
      continue;
    llvm::StringRef given = argument.text;
    llvm::StringRef rest = text.drop_front(root.size());
    if (given.starts_with("&") && rest.consume_front("->"))
      return member(given.drop_front(), rest);
    return given.empty() || argument.isDefault ? "" : (given + rest).str();
  }
  const auto isRoot = [&](const ir::Variable &variable) { return variable.name == root; };
  // A library's own names for its parts mean nothing to the reader.
  if (!function.hasThis || context.functionAt(context.invocations[callee].call.frame).isSystem ||
      llvm::any_of(function.locals, isRoot) ||
      llvm::any_of(llvm::make_second_range(function.registerVariables), isRoot))
    return "";
  const Membership membership =
      membershipOf(context.program, context.program.pointee(function.parameters[0].type), root);
  if (membership == Membership::None && !text.drop_front(root.size()).starts_with("("))
    return "";
  llvm::StringRef object = arguments.front().text;
  if (object.empty())
    object = context.values.traits(context.arguments[callee].front()).name;
  if (object.empty() || object == "this")
    return text.str();
  if (membership != Membership::Wrapped)
    return member(object, text);
  object.consume_back("->");
  return object.str();
}

/// The argument that is the value, or the object that the value was read from.
std::string argumentWith(const Context &context, Value value, FrameId callee) {
  const engine::Values &values = context.values;
  const Value holder = values.base(context.fields.homeOf(value).value_or(Value{}));
  for (const Value sought : {value, holder})
    for (auto [given, argument] :
         llvm::zip(context.arguments[callee], writtenArguments(context, callee)))
      if (sought != Value{} && values.base(given) == sought && !argument.isDefault &&
          !argument.text.empty() && argument.text != "this")
        return withoutOffset(argument.text).rtrim("->").str();
  return "";
}

/// The variable that the reader's function was initializing when the value was made.
std::string variableFor(const Context &context, Value value, FrameId seenFrom) {
  std::string name;
  for (Site site = context.values.traits(value).origin; site.isValid() && site.frame > seenFrom;
       site = context.invocations[site.frame].call) {
    const bool isConstructor =
        context.functionAt(site.frame).kind == ir::Function::Kind::Constructor;
    const auto &arguments = context.arguments[site.frame];
    const std::string &variable =
        context.values.traits(isConstructor ? arguments.front() : arguments.back()).name;
    if (!variable.empty() && variable != "this")
      name = variable;
  }
  return name;
}

/// The variable that is written where the host loads or stores.
std::string mentionAt(const Context &context, Site site) {
  const ir::Function &function = context.functionAt(site.frame);
  const ir::Location place = site.instruction->location;
  if (site.instruction->opcode == ir::Opcode::Call || place.file != function.bodyRange.file)
    return "";
  // A dereference stands at its `*`.
  for (const ir::Outline::Mention &mention : function.outline.mentions)
    if (mention.span.contains(place.offset) || mention.span.begin == place.offset + 1) {
      llvm::StringRef path = mention.path;
      path.consume_front("this.");
      // A path has lost its subscripts, so that `plans[i].host` would be `plans.host`.
      return path.contains('.') ? "" : path.str();
    }
  return "";
}

} // namespace

Site callIn(const Context &context, Site site, FrameId frame) {
  while (site.frame > frame && context.invocations[site.frame].call.isValid())
    site = context.invocations[site.frame].call;
  return site;
}

std::string nameOfHostAccess(const Context &context, Site site, FrameId seenFrom) {
  return callIn(context, site, seenFrom) == site ? mentionAt(context, site) : "";
}

std::string nameAt(const Context &context, Value value, llvm::StringRef text, Site site,
                   FrameId seenFrom) {
  text = withoutOffset(text);
  std::string own = context.fields.nameOf(value);
  if (site.isValid() && namesPack(context.functionAt(site.frame), text))
    text = "";
  if (context.runOperation && site.frame != seenFrom && seenFrom != ir::None && !own.empty())
    return own;
  if (seenFrom == ir::None || !site.isValid() || context.runOperation)
    return text.empty() ? own : text.str();
  const Site call = callIn(context, site, seenFrom);
  if (call == site && !text.empty())
    return text.str();
  const engine::Traits &traits = context.values.traits(value);
  if (traits.isParameter && !context.invocations[call.frame].call.isValid())
    return own;
  std::string name = text.str();
  FrameId callee = ir::None;
  for (FrameId frame = site.frame; frame != call.frame;
       frame = context.invocations[frame].call.frame) {
    name = inCallersWords(context, name, frame);
    callee = frame;
  }

  if (name == text && traits.origin.frame == call.frame && !own.empty())
    return own;
  if (name.empty() && callee != ir::None)
    name = argumentWith(context, value, callee);
  if (namesPack(context.functionAt(call.frame), name))
    name.clear();
  if (name.empty())
    name = variableFor(context, value, call.frame);
  return !name.empty() ? name : !own.empty() ? own : text.str();
}

} // namespace streamtidy
