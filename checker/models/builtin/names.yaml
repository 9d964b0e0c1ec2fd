# What words in names suggest, where a body is unseen or shows no intent.
#
# An entry matches a whole word of a camelCase or snake_case name, or several in a row: `seterror`
# matches `PyErr_SetError` and `set_error`. One that ends in `*` matches the start of a word. One
# that starts with `=` is a pattern for the whole name.
version: 1
names:
  # An unseen callee may order all work,
  wait: [sync*, wait*, await*]
  # and so may one of these, unless it is about the host alone.
  settle: [barrier*, flush*, join*, fence*, drain*, finish*]
  host-only: [mpi, log, logs, logger, logging, spdlog, glog, fmt, console, stdout, stderr, ostream,
              ofstream, filebuf, string, strings, str, joinpath*, pathjoin]
  # A const method that is no mere getter, since its answer may need the device to be done.
  result: [ready, done, complete*, idle, busy, query, poll*, pending, running, elapsed, result*,
           fetch*, download*, read*, retrieve, copy, item, value, host, cpu, sum, norm, loss, reduce,
           dot, compute, eval*, run, check*, verify, validate, test]
  # A system function during which other threads change memory.
  yield: [wait, timedwait, sleep, usleep, nanosleep, yield]
  # An unseen callee may end the process.
  exit: [exit, abort, fatal, die, panic, terminate]
  # A variadic callee only prints,
  logger: [log, logs, logf, logger, logging, logmsg, print*, debug*, trace, tracef, warn*, error*,
           info, infof, format*]
  # unless it is linked in and may also stop.
  stopping-logger: [error*, fatal, exit, abort, die]
  # Equal calls of an unseen callee may give one value,
  getter: [get*, current*, is, use, uses, using, has, enable*, param*, support*, avail*, should, need*]
  # or a new one each.
  factory: [create*, new, make, alloc*, malloc, next, acquire, pop, take, borrow, pool, open, clone,
            time, timer, timestamp]
  # A system function that answers differently each time.
  varying: [rand*, drand*, lrand*, distribution, clock, now, time, getchar, getc, fgetc, getopt]
  # An enumeration of error codes.
  status: [result*, status*, error*, curesult, nvresult]
  success: [ok, okay, success*]
  # A callee that is given a stream wrapper makes it the current stream.
  stream-guard: [guard*, scope*, set*, use, push, switch*]
  # An unseen kernel reads what the host writes meanwhile.
  polling-kernel: [spin*, wait*, poll*]
  # A function of a device library writes through its pointers.
  device-store: [store*, write*, scatter*]
  # A function that passed before an acquisition throws nothing after it.
  validator: [validate*, verify*]
  # A failure in this function is no leak.
  release: [free*, destroy*, release*, dealloc*]
  # An unseen callee keeps a resource that it is given, whatever its caller does next.
  keeper: [adopt*, own, take*, keep, retain, register*, track*, add, append, push*, insert*, put, store,
           attach, defer*, cleanup, recycle]
  # A flag or an unseen callee guards or ends a capture.
  capture: [capture, captured, capturing, recording]

  # A function leaves the wait for its result to the caller.
  asynchronous: [async*, nosync, nowait, enqueue*, start*, begin, launch*, submit*, schedule*, issue,
                 prefetch*, request*, post]
  # A release of a handle may not be the last.
  counted-release: [release, unref]
  # A system function may set the current device.
  device-guard: [guard, setdevice]
  # An unseen callee that is given a stream and buffers moves data, and may wait for that.
  transfer: [copy*, memcpy*, download*, upload*, fetch*, read*, write*, host, cpu, print*, dump*, check*]
  # A method keeps the stream that it is given.
  stream-setter: [set, init*, bind, attach, use, configure, setup]
  # A method of a pool takes a block back.
  give-back: [free, release, dealloc*, put, return, recycle]
  # A callee keeps other threads out.
  lock: [lock, locked, mutex]

  # A callee tells the user,
  complaint: [log, logger, logging, logmsg, logf, warn*, report*, diagnos*, complain*, notify, notice,
              fatal, raise, print*, unsupported, untested, seterror]
  # as does a stream's output operator,
  output: ["=*operator<<"]
  # and a returned constant is an error, or is none.
  error-code: [err, error*, errno, fail*, invalid*, einval, unsupported, notsup*, enotsup, unexpected,
               bad, overlap*, alias*, reject*, toonew]
  no-error-code: [noerr*, success*, none, ok, okay]

  # For stream-self-copy-abort.
  copy: [copy*, memcpy*, memcopy, deepcopy, scopy, dcopy, ccopy, zcopy]
  element-copy: [copy*, assign*, transfer*]
  rearranging-copy: [transpos*, permut*, revers*, strid*, convert*, cast, gather*, scatter*, if]
  abort: [fatal, abort, panic, terminate]
  address-integer: [=uintptr_t]
  address-order: ["=std::less::operator()"]
  library-equality: ["=std::operator==", "=std::operator!="]
  smart-pointer: ["=*_ptr"]
  nothing-to-do: [skip*, noop, unchanged, done, ok, okay, success*, nothing]

  # For stream-version-cap-fallback.
  version: [version*]
  architecture: [computecap*, devicecap*, smver*, smarch*, cudaarch*, gpuarch*]
  versioned-library: [driver, runtime, cuda*, toolkit, framework, torch, lib*, python, cudnn, nccl,
                      cublas*]
  other-version: [format*, file*, schema, protocol, wire, opset, model*, set, cache*, patch, check*, is,
                  has, support*, min, minimum, max*, require*, compare, header*, config*]
  major: [maj, major]
  minor: [minor]
  fault: [workaround*, bug, bugs, buggy, broken, quirk*, errat*, regress*, affected, denylist*,
          blacklist*, blocklist*, faulty, knownbad, defect*]
  lesser-path: [legacy, slow*, fallback*, safe*, generic, compat, portable, disable*, avoid*, skip*,
                emulat*, unsupported, need*, "no", not, conservative]
  set-up: [init*, check*, verify, require*, ensure, validate, setup, create, open, load*, start*]

  # For stream-zero-as-absent.
  legacy-stream: [legacy, "null"]
  default-stream: [default]
  no-work: [ok, okay, success*, incref, newref]
  device: [dev, device*, gpu*, cuda*]
  create: [create*]
  setter: [set]
  assertion: [assert*, check*, require*, expect*, enforce, ensure, verify]
  message: [warn*, log, logf, logger, logging, print*, fprint*, puts, fputs, perror, syslog, err,
            error*, fail*, fatal, report*, complain*, diagnos*, invalid*, deprecat*]

  # A CUDA call that a fix may move up, unless it reads what changes.
  query: [get, can, total]
  changing-query: [state, info, error, pool, graph]
