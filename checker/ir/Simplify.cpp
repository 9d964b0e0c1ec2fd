// Tidies a freshly built function, so that the engine takes fewer steps through it.

#include "ir/Simplify.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace streamtidy::ir {
namespace {

bool hasCallSite(const Instruction &instruction) {
  return instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Launch;
}

bool accessesFirstOperand(const Instruction &instruction) {
  return instruction.opcode == Opcode::Load || instruction.opcode == Opcode::Store ||
         instruction.opcode == Opcode::EndLifetime;
}

template <typename Visitor> void forEachInstruction(Function &function, Visitor visit) {
  for (Block &block : function.blocks)
    for (Instruction &instruction : block.instructions)
      visit(instruction);
}

template <typename Visitor>
void forEachOperand(Function &function, Instruction &instruction, Visitor visit) {
  for (Operand &operand : instruction.operands)
    visit(operand);
  if (hasCallSite(instruction))
    visit(function.callSites[instruction.index].destination);
}

template <typename Visitor> void forEachEdge(Function &function, Block &block, Visitor visit) {
  for (Instruction &instruction : block.instructions) {
    if (hasCallSite(instruction) && function.callSites[instruction.index].unwind != None)
      visit(function.callSites[instruction.index].unwind);
    if (instruction.otherwise != None)
      visit(instruction.otherwise);
    if (instruction.target != None)
      visit(instruction.target);
  }
}

std::vector<uint32_t> countUses(Function &function) {
  std::vector<uint32_t> uses(function.registerCount);
  forEachInstruction(function, [&](Instruction &instruction) {
    forEachOperand(function, instruction, [&](const Operand &operand) {
      if (operand.kind == Operand::Kind::Register)
        ++uses[operand.value];
    });
  });
  return uses;
}

/// Keeps the reachable blocks, in reverse postorder.
void sortBlocks(Function &function) {
  std::vector<BlockId> postorder;
  std::vector<bool> seen(function.blocks.size());
  std::vector<std::pair<BlockId, bool>> stack = {{0, false}};
  while (!stack.empty()) {
    const auto [block, isDone] = stack.back();
    stack.pop_back();
    if (isDone) {
      postorder.push_back(block);
    } else if (!seen[block]) {
      seen[block] = true;
      stack.emplace_back(block, true);
      const size_t first = stack.size();
      forEachEdge(function, function.blocks[block],
                  [&](BlockId next) { stack.emplace_back(next, false); });
      std::reverse(stack.begin() + first, stack.end());
    }
  }
  std::vector<BlockId> renamed(function.blocks.size(), None);
  std::vector<Block> sorted;
  for (BlockId block : llvm::reverse(postorder)) {
    renamed[block] = sorted.size();
    sorted.push_back(std::move(function.blocks[block]));
  }
  function.blocks = std::move(sorted);
  for (Block &block : function.blocks)
    forEachEdge(function, block, [&](BlockId &next) { next = renamed[next]; });
}

/// Points edges past the blocks that only pass control on. Needs sorted blocks.
void skipEmptyBlocks(Function &function) {
  // A normal edge passes a Jump. An exceptional one passes an Unwind, and may end in the caller.
  std::vector<BlockId> normal(function.blocks.size()), exceptional(function.blocks.size());
  for (BlockId block = function.blocks.size(); block-- > 0;) {
    const Instruction &first = function.blocks[block].instructions.front();
    normal[block] = exceptional[block] = block;
    if (first.opcode == Opcode::Jump && first.target > block)
      normal[block] = normal[first.target];
    if (first.opcode == Opcode::Unwind && first.target > block)
      exceptional[block] = first.target == None ? None : exceptional[first.target];
  }
  for (Block &block : function.blocks) {
    const Instruction &last = block.instructions.back();
    const bool endsNormally = last.opcode == Opcode::Jump || last.opcode == Opcode::Branch;
    forEachEdge(function, block, [&](BlockId &next) {
      const bool isNormal = endsNormally && (&next == &last.target || &next == &last.otherwise);
      next = isNormal ? normal[next] : exceptional[next];
    });
  }
}

void joinBlocks(Function &function) {
  std::vector<uint32_t> entries(function.blocks.size());
  entries[0] = 1;
  for (Block &block : function.blocks)
    forEachEdge(function, block, [&](BlockId next) { ++entries[next]; });
  for (Block &block : function.blocks) {
    std::vector<Instruction> &code = block.instructions;
    while (!code.empty() && code.back().opcode == Opcode::Jump &&
           entries[code.back().target] == 1) {
      std::vector<Instruction> next;
      next.swap(function.blocks[code.back().target].instructions);
      code.pop_back();
      llvm::move(next, std::back_inserter(code));
    }
  }
}

void tidyBlocks(Function &function) {
  skipEmptyBlocks(function);
  sortBlocks(function);
  joinBlocks(function);
  sortBlocks(function);
}

class Promotion {
public:
  Promotion(Function &function, const std::vector<Type> &types)
      : function(function), homes(function.locals.size(), None) {
    chooseHomes(findPromotable(types));
  }

  void run() {
    for (Block &block : function.blocks) {
      rewrite(block);
      forwardLoads(block);
    }
    const std::vector<uint32_t> uses = countUses(function);
    for (Block &block : function.blocks)
      llvm::erase_if(block.instructions, [&](const Instruction &instruction) {
        return instruction.result != None && isLoaded[instruction.result] &&
               uses[instruction.result] == 0;
      });
  }

private:
  std::vector<bool> findPromotable(const std::vector<Type> &types) {
    std::vector<bool> promotable;
    promotable.reserve(function.locals.size());
    for (const Variable &local : function.locals)
      promotable.push_back(!types[local.type].isAggregate());
    forEachInstruction(function, [&](Instruction &instruction) {
      const bool isDirect = accessesFirstOperand(instruction) && !instruction.isVolatile;
      forEachOperand(function, instruction, [&](const Operand &operand) {
        if (operand.kind == Operand::Kind::Local &&
            !(isDirect && &operand == instruction.operands.data()))
          promotable[operand.value] = false;
      });
    });
    return promotable;
  }

  void chooseHomes(const std::vector<bool> &promotable) {
    // A parameter stays in the register that it arrives in.
    const std::vector<uint32_t> uses = countUses(function);
    for (const Instruction &instruction : function.blocks.front().instructions) {
      if (instruction.opcode != Opcode::Store)
        continue;
      const Operand address = instruction.operands[0], value = instruction.operands[1];
      if (address.kind == Operand::Kind::Local && promotable[address.value] &&
          value.kind == Operand::Kind::Register &&
          size_t(value.value) < function.parameters.size() && uses[value.value] == 1 &&
          function.locals[address.value].name == function.parameters[value.value].name)
        homes[address.value] = value.value;
    }
    for (auto [local, home] : llvm::enumerate(homes)) {
      if (promotable[local] && home == None)
        home = function.registerCount++;
      if (home != None && !function.locals[local].name.empty())
        function.registerVariables.emplace_back(home, function.locals[local]);
    }
    isLoaded.resize(function.registerCount);
  }

  /// Returns whether the instruction is still needed.
  bool rewrite(Instruction &instruction) {
    if (!accessesFirstOperand(instruction))
      return true;
    const Operand address = instruction.operands[0];
    const Register home = address.kind == Operand::Kind::Local ? homes[address.value] : None;
    const bool isStore = instruction.opcode == Opcode::Store;
    if (home == None)
      return !isStore || instruction.operands[1].isPresent();
    if (instruction.opcode == Opcode::EndLifetime)
      return false;
    const Operand value = isStore ? instruction.operands[1] : Operand::reg(home);
    if (isStore)
      instruction.result = home;
    else
      isLoaded[instruction.result] = true;
    instruction.opcode = value.isPresent() ? Opcode::Move : Opcode::Unknown;
    instruction.operands.assign(value.isPresent() ? 1 : 0, value);
    return value != Operand::reg(instruction.result);
  }

  void rewrite(Block &block) {
    std::vector<Instruction> kept;
    kept.reserve(block.instructions.size());
    for (Instruction &instruction : block.instructions)
      if (rewrite(instruction))
        kept.push_back(std::move(instruction));
    block.instructions = std::move(kept);
  }

  /// Reads a variable's own register where a copy of it, made in this block, is still current.
  void forwardLoads(Block &block) {
    llvm::SmallDenseMap<Register, std::pair<Register, uint32_t>, 16> copies;
    llvm::SmallDenseMap<Register, uint32_t, 16> versions;
    for (Instruction &instruction : block.instructions) {
      forEachOperand(function, instruction, [&](Operand &operand) {
        if (operand.kind != Operand::Kind::Register)
          return;
        const auto copy = copies.find(operand.value);
        if (copy != copies.end() && versions.lookup(copy->second.first) == copy->second.second)
          operand.value = copy->second.first;
      });
      if (instruction.result == None)
        continue;
      if (isLoaded[instruction.result]) {
        const Register source = instruction.operands[0].value;
        copies[instruction.result] = {source, versions.lookup(source)};
      } else {
        ++versions[instruction.result];
      }
    }
  }

  Function &function;
  std::vector<Register> homes; ///< For each local, its register if it is promoted.
  std::vector<bool> isLoaded;  ///< For each register, whether it is a promoted load's result.
};

/// Renumbers the entries of a table in the order of their first use, and drops the unused.
template <typename Entry> class Compactor {
public:
  explicit Compactor(std::vector<Entry> &table)
      : table(table), old(std::exchange(table, {})), renamed(old.size(), None) {}

  uint32_t keep(uint32_t index) {
    if (renamed[index] == None) {
      renamed[index] = table.size();
      table.push_back(std::move(old[index]));
    }
    return renamed[index];
  }

private:
  std::vector<Entry> &table;
  std::vector<Entry> old;
  std::vector<uint32_t> renamed;
};

void compactTables(Function &function) {
  Compactor<Variable> locals(function.locals);
  Compactor<CallSite> callSites(function.callSites);
  std::vector<Register> renamed(function.registerCount, None);
  const uint32_t fixed = std::min<size_t>(function.parameters.size() + 1, renamed.size());
  function.registerCount = 0;
  auto keepRegister = [&](Register index) {
    return renamed[index] != None ? renamed[index] : renamed[index] = function.registerCount++;
  };
  for (Register index = 0; index < fixed; ++index)
    keepRegister(index);
  forEachInstruction(function, [&](Instruction &instruction) {
    if (hasCallSite(instruction))
      instruction.index = callSites.keep(instruction.index);
    forEachOperand(function, instruction, [&](Operand &operand) {
      if (operand.kind == Operand::Kind::Local)
        operand.value = locals.keep(operand.value);
      else if (operand.kind == Operand::Kind::Register)
        operand.value = keepRegister(operand.value);
    });
    if (instruction.result != None)
      instruction.result = keepRegister(instruction.result);
  });
  for (auto &entry : function.registerVariables)
    entry.first = renamed[entry.first];
  llvm::erase_if(function.registerVariables, [](const auto &entry) { return entry.first == None; });
}

} // namespace

void simplify(Function &function, const std::vector<Type> &types) {
  if (!function.hasBody())
    return;
  sortBlocks(function);
  Promotion(function, types).run();
  tidyBlocks(function);
  compactTables(function);
}

} // namespace streamtidy::ir
