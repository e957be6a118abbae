/* Exports a function for each type in `latune_function`, whose mangled name tells it. Place 0 is
 * the result's, the parameters follow, and one more marks the end. This follows call.hpp. */
template <unsigned Place, class Type>
__attribute__((visibility("default"), used)) void latune_type(Type) {}

namespace {

/* Only a result that latune_keeper keeps has a type. */
template <class Result, bool = __is_trivially_copyable(Result)> struct latune_kept {
  typedef void *type;
};

template <class Result> struct latune_kept<Result, true> { typedef Result type; };

template <class... Type, unsigned... Place> int latune_export(latune_indices<Place...>) {
  const void *const functions[] = {(const void *)&latune_type<Place, Type>...};
  return sizeof functions;
}

template <class Result, class... Parameter> int latune_export_all(Result (*)(Parameter...)) {
  return latune_export<typename latune_kept<Result>::type, Parameter..., void *>(
      typename latune_count<sizeof...(Parameter) + 2>::indices());
}

} // namespace

extern "C" int latune_types() { return latune_export_all(latune_function); }
