#pragma once

namespace temper::impl {

template <typename Signature>
class FunctionRef;

/// Refers to a function object that outlives it. Unlike std::function, it never allocates.
template <typename Result, typename... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <typename Function>
  FunctionRef(const Function& function)
      : function_(&function), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Function*>(erased))(arguments...);
        }) {}

  Result operator()(Arguments... arguments) const { return call_(function_, arguments...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace temper::impl
