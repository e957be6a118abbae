/* Calls a C++ function, `latune_function`, with an array of pointers to its arguments. This follows
 * source that has been preprocessed, so it can include nothing. */
extern "C" {
/* It has room for the widest number, a complex long double. */
char latune_result[32] __attribute__((aligned(16)));
}

namespace {

template <class Result, bool = __is_trivially_copyable(Result)> struct latune_keeper {
  template <class Function, class... Argument>
  static void call(Function function, Argument &...arguments) {
    function(arguments...);
  }
};

template <class Result> struct latune_keeper<Result, true> {
  template <class Function, class... Argument>
  static void call(Function function, Argument &...arguments) {
    const Result result = function(arguments...);
    if (sizeof result <= sizeof latune_result)
      __builtin_memcpy(latune_result, (const void *)&result, sizeof result);
  }
};

template <unsigned... Index> struct latune_indices {};

template <unsigned Count, unsigned... Index>
struct latune_count : latune_count<Count - 1, Count - 1, Index...> {};

template <unsigned... Index> struct latune_count<0, Index...> {
  typedef latune_indices<Index...> indices;
};

template <class Result, class... Parameter, unsigned... Index>
void latune_apply(Result (*function)(Parameter...), void *const *arguments,
                  latune_indices<Index...>) {
  latune_keeper<Result>::call(function, *static_cast<Parameter *>(arguments[Index])...);
}

template <class Result, class... Parameter>
void latune_apply(Result (*function)(Parameter...), void *const *arguments) {
  latune_apply(function, arguments, typename latune_count<sizeof...(Parameter)>::indices());
}

} // namespace

template <unsigned Count> struct latune_sizes { unsigned long bytes[Count]; };

template <class Result, class... Parameter>
static constexpr latune_sizes<sizeof...(Parameter) + 1> latune_sizes_of(Result (*)(Parameter...)) {
  return {{sizeof(Parameter)..., 0}};
}

extern "C" {
auto latune_parameter_bytes = latune_sizes_of(latune_function);
void latune_call(void *const *arguments, const unsigned *, const unsigned *) {
  latune_apply(latune_function, arguments);
}
}
