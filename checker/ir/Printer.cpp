// Prints the IR for people to read.

#include "ir/Printer.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace streamtidy::ir {
namespace {

constexpr const char *OpcodeNames[] = {
    "move",    "unknown", "add",  "sub",      "mul",        "div",   "rem",    "and",   "or",
    "xor",     "shl",     "shr",  "eq",       "ne",         "lt",    "le",     "field", "load",
    "store",   "copy",    "zero", "allocate", "deallocate", "end",   "assume", "call",  "launch",
    "matches", "catch",   "jump", "branch",   "return",     "throw", "unwind", "abort"};
static_assert(std::size(OpcodeNames) == size_t(Opcode::Abort) + 1);

class Printer {
public:
  Printer(const Module &module, llvm::raw_ostream &out) : module(module), out(out) {}

  void printModule() {
    for (const Global &global : module.globals)
      printGlobal(global);
    for (auto [index, table] : llvm::enumerate(module.vtables)) {
      out << "vtable" << index << '\n';
      for (const VTable::Entry &entry : table.entries)
        out << "  " << module.functions[entry.declared].name << " -> "
            << module.functions[entry.target].name << ", this + " << entry.thisAdjustment << '\n';
    }
    for (const Function &each : module.functions)
      if (each.hasBody())
        printFunction(each);
    for (const Gap &gap : module.gaps) {
      out << (gap.kind == Gap::Kind::BrokenFunction ? "gap: broken function "
                                                    : "gap: unknown construct ")
          << gap.detail;
      endLine(gap.location);
    }
  }

private:
  void endLine(Location location) {
    if (location.isValid())
      out << "  ; " << llvm::sys::path::filename(module.files[location.file].path) << ':'
          << location.line << ':' << location.column;
    out << '\n';
  }

  void printGlobal(const Global &global) {
    constexpr const char *Spaces[] = {"", " device", " managed", " shared"};
    out << "global @" << global.name << ": " << spell(module, global.type)
        << Spaces[size_t(global.space)] << (global.isDefined ? "" : " undefined")
        << (global.initializer == None ? "" : " initialized");
    endLine(global.location);
  }

  void printFunction(const Function &printed) {
    constexpr const char *Sides[] = {"", " host-device", " device", " kernel"};
    function = &printed;
    names.clear();
    for (auto [index, parameter] : llvm::enumerate(printed.parameters))
      names[index] = parameter.name;
    for (const auto &[index, variable] : printed.registerVariables)
      names[index] = variable.name;

    out << "\nfunction " << printed.name << '(';
    llvm::ListSeparator comma;
    for (auto [index, parameter] : llvm::enumerate(printed.parameters)) {
      out << comma;
      printOperand(Operand::reg(index));
      out << ": " << spell(module, parameter.type);
    }
    out << ") -> " << spell(module, printed.returnType) << Sides[size_t(printed.side)]
        << (printed.isSystem ? " system" : "") << (printed.isImplicit ? " implicit" : "");
    endLine(printed.location);
    for (auto [index, block] : llvm::enumerate(printed.blocks)) {
      out << 'b' << index << ":\n";
      for (const Instruction &instruction : block.instructions)
        printInstruction(instruction);
    }
  }

  void printOperand(Operand operand) {
    auto printNumbered = [&](char sigil, llvm::StringRef name) {
      out << sigil << name << (name.empty() ? "" : ".") << operand.value;
    };
    switch (operand.kind) {
    case Operand::Kind::Absent:
      out << '_';
      break;
    case Operand::Kind::Register:
      printNumbered('%', names.lookup(operand.value));
      break;
    case Operand::Kind::Constant:
      out << operand.value;
      break;
    case Operand::Kind::Local:
      printNumbered('&', function->locals[operand.value].name);
      break;
    case Operand::Kind::Global:
      out << '@' << module.globals[operand.value].name;
      break;
    case Operand::Kind::Function:
      out << module.functions[operand.value].name;
      break;
    case Operand::Kind::String:
      out << '"';
      out.write_escaped(module.strings[operand.value]) << '"';
      break;
    case Operand::Kind::VTable:
      out << "vtable" << operand.value;
      break;
    }
  }

  void printOperands(llvm::ArrayRef<Operand> operands) {
    llvm::interleaveComma(operands, out, [&](Operand operand) { printOperand(operand); });
  }

  void printCall(const Instruction &call) {
    const CallSite &site = function->callSites[call.index];
    out << (site.isVirtual ? " virtual " : " ");
    printOperand(call.operands.front());
    out << '(';
    printOperands(llvm::ArrayRef(call.operands).drop_front());
    out << ')';
    if (!site.pointerName.empty())
      out << " through " << site.pointerName;
    if (site.destination.isPresent()) {
      out << " into ";
      printOperand(site.destination);
    }
    if (site.unwind != None)
      out << " unwind b" << site.unwind;
  }

  void printInstruction(const Instruction &instruction) {
    out << "  ";
    if (instruction.result != None) {
      printOperand(Operand::reg(instruction.result));
      out << " = ";
    }
    out << OpcodeNames[size_t(instruction.opcode)] << (instruction.isVolatile ? " volatile" : "");
    if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Launch) {
      printCall(instruction);
    } else if (!instruction.operands.empty()) {
      out << ' ';
      printOperands(instruction.operands);
    }
    if (instruction.opcode == Opcode::FieldAddress) {
      const Field &field = module.fields[instruction.index];
      out << ", " << field.name << " (+" << field.offset << ')';
    } else if (instruction.type != None) {
      out << " : " << spell(module, instruction.type);
    }
    if (instruction.target != None)
      out << " to b" << instruction.target;
    if (instruction.otherwise != None)
      out << " else b" << instruction.otherwise;
    endLine(instruction.location);
  }

  const Module &module;
  llvm::raw_ostream &out;
  const Function *function = nullptr;
  llvm::DenseMap<Register, llvm::StringRef> names;
};

} // namespace

std::string spell(const Module &module, TypeId id) {
  if (id == None)
    return "void";
  const Type &type = module.types[id];
  if (!type.aliases.empty())
    return type.aliases.front();
  switch (type.kind) {
  case Type::Kind::Pointer:
    return spell(module, type.element) + (type.isReference ? "&" : "*");
  case Type::Kind::Array:
    return spell(module, type.element) + "[]";
  case Type::Kind::Function:
    return "function";
  default:
    return (type.isConst ? "const " : "") + type.name;
  }
}

void print(const Module &module, llvm::raw_ostream &out) { Printer(module, out).printModule(); }

} // namespace streamtidy::ir
