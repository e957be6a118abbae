#include "core/data/pointers.h"

/* A table or an array of structs has pointers near its ends, and plain numbers soon show themselves
 * as such by leading nowhere. */
enum { PIECE_BYTES = 64 << 10, MOST_FALSE_LEADS = 64 };

/* So small a thing may be a packed struct, with a pointer at any byte. The bytes of neighbouring
 * integers make many low addresses, so such a pointer counts only where heaps and stacks lie. */
enum { MOST_PACKED_BYTES = 256 };
static const uintptr_t LEAST_PACKED_ADDRESS = (uintptr_t)1 << 46;

/* Only a program that is linked at a fixed place has addresses below this, and ordinary integers
 * are there too. */
static const uintptr_t LEAST_SURE_ADDRESS = (uintptr_t)1 << 32, LEAST_ADDRESS = 1 << 16,
                       ADDRESS_LIMIT = (uintptr_t)1 << 47;

struct following {
  const struct call *call;
  struct reach *reach;
  bool is_contained;
  size_t false_leads; /* in the present buffer */
};

static latune_status refuse(size_t argument, const char *cause) {
  return FAIL(LATUNE_ERROR_CHECK, "argument %zu %s", argument + 1, cause);
}

/* A pointer may be one past the end, unless another buffer starts there. */
static bool find_buffer(const struct reach *reach, uintptr_t word, bool may_be_end,
                        struct address *address) {
  for (size_t i = 0; i < reach->list.count; i++) {
    const size_t offset = word - (uintptr_t)reach->arguments[i].data,
                 bytes = reach->list.items[i].bytes;
    if (!argument_is_buffer(&reach->list.items[i]) || !bytes || offset >= bytes + may_be_end)
      continue;
    address->buffer = i, address->offset = offset;
    return true;
  }
  return false;
}

/* Adds the parts of an allocation that no buffer from number `other` up to `count` covers. */
static latune_status add_parts(struct reach *reach, const char *start, const char *end,
                               size_t other, size_t count) {
  struct argument *added;
  if (start >= end) return LATUNE_OK;
  for (; other < count; other++) {
    const char *from = reach->arguments[other].data;
    const uintptr_t to = (uintptr_t)from + reach->list.items[other].bytes;
    if (!argument_is_buffer(&reach->list.items[other]) || (uintptr_t)from >= (uintptr_t)end ||
        to <= (uintptr_t)start)
      continue;
    TRY(add_parts(reach, start, from, other + 1, count));
    return add_parts(reach, from + reach->list.items[other].bytes, end, other + 1, count);
  }
  if (reach->list.count == MAX_ARGUMENTS)
    return FAIL(
        LATUNE_ERROR_CHECK,
        "its arguments and their pointers lead to more than %d allocations, which is the limit",
        MAX_ARGUMENTS);
  TRY(arguments_add(&reach->list, &added));
  added->role = LATUNE_INOUT, added->bytes = (size_t)(end - start);
  added->is_parameter = false,
  added->is_programs = added->is_reached = added->guesses_element = true;
  reach->arguments[reach->list.count - 1] = (latune_argument){start, added->bytes, added->role};
  return LATUNE_OK;
}

/* In another process, a pointer that was wrongly taken for a number faults at its first use. So
 * there the stale words of a buffer that was never cleared need not stop the tuning. */
static latune_status follow_outside(struct following *following, size_t holder, const char *place) {
  struct device *device = following->call->device;
  struct reach *reach = following->reach;
  const struct argument *argument = &reach->list.items[holder];
  const bool is_value = !argument_is_buffer(argument);
  const bool is_sure = (uintptr_t)place >= LEAST_SURE_ADDRESS ||
                       (is_value && argument->bytes > sizeof place && !following->is_contained);
  const struct allocation allocation =
      is_sure ? device->backend->find_allocation(device, place) : (struct allocation){0};
  following->false_leads += !allocation.start;
  reach->host_reaches |= allocation.host_reaches;
  if (allocation.start)
    return add_parts(reach, allocation.start, allocation.start + allocation.bytes, 0,
                     reach->list.count);
  if (!allocation.exists || allocation.is_constant || (following->is_contained && !is_value))
    return LATUNE_OK;
  return refuse(holder, "holds a pointer to memory of unknown size; list that memory as one more "
                        "argument, with LATUNE_REACHED");
}

/* One past the end of a buffer may as well be the start of something else, such as the data after a
 * header. So it counts as the end only beside a pointer into that buffer. */
static bool is_end_of_range(const struct reach *reach, uintptr_t word, const char *words,
                            size_t bytes, struct address *address) {
  if (!find_buffer(reach, word, true, address)) return false;
  const uintptr_t start = (uintptr_t)reach->arguments[address->buffer].data;
  for (size_t i = 0; i + sizeof word <= bytes; i += sizeof word) {
    uintptr_t other;
    memcpy(&other, words + i, sizeof other);
    if (other >= start && other < word) return true;
  }
  return bytes == sizeof word && !argument_is_buffer(&reach->list.items[address->value]);
}

static latune_status follow_words(struct following *following, size_t holder, const char *words,
                                  size_t at, size_t bytes) {
  struct reach *reach = following->reach;
  struct argument_list *list = &reach->list;
  const bool is_untyped = list->items[holder].element == ELEMENT_BYTE;
  const uintptr_t least = is_untyped ? LEAST_ADDRESS : LEAST_SURE_ADDRESS;
  const size_t step =
      is_untyped && list->items[holder].bytes <= MOST_PACKED_BYTES ? 1 : sizeof(char *);
  for (size_t i = 0; i + sizeof(char *) <= bytes &&
                     following->false_leads < MOST_FALSE_LEADS * sizeof(char *) / step;
       i += step) {
    struct address address = {holder, .at = at + i};
    const char *place;
    memcpy(&place, words + i, sizeof place);
    if ((uintptr_t)place < (i % sizeof place ? LEAST_PACKED_ADDRESS : least) ||
        (uintptr_t)place >= ADDRESS_LIMIT)
      continue;
    if (!find_buffer(reach, (uintptr_t)place, false, &address) &&
        !is_end_of_range(reach, (uintptr_t)place, words, bytes, &address)) {
      TRY(follow_outside(following, holder, place));
      if (!find_buffer(reach, (uintptr_t)place, false, &address)) continue;
    }
    TRY(GROW(list->addresses, list->address_count));
    list->addresses[list->address_count++] = address;
    following->false_leads = 0;
    i += sizeof place - step;
  }
  return LATUNE_OK;
}

/* After a first piece with no pointer, only the last is read; if that has one, all are. */
static latune_status follow_buffer(struct following *following, size_t index, char *piece) {
  struct argument_list *list = &following->reach->list;
  const char *memory = following->reach->arguments[index].data;
  const size_t bytes = list->items[index].bytes,
               lead = bytes <= MOST_PACKED_BYTES ? 0 : -(uintptr_t)memory % sizeof(char *),
               earlier = list->address_count;
  const size_t last = lead + (bytes - MIN(bytes, lead + 1)) / PIECE_BYTES * PIECE_BYTES;
  bool reads_all = bytes <= 16 * PIECE_BYTES;
  for (size_t at = lead; at < bytes && following->false_leads < MOST_FALSE_LEADS;) {
    TRY(device_copy_now(following->call->device, piece, memory + at, MIN(PIECE_BYTES, bytes - at)));
    TRY(follow_words(following, index, piece, at, MIN(PIECE_BYTES, bytes - at)));
    if (!reads_all && list->address_count > earlier)
      reads_all = true, list->address_count = earlier, at = lead;
    else
      at = reads_all || at == last ? at + PIECE_BYTES : last;
  }
  return LATUNE_OK;
}

/* An input of no size is read to the end of its allocation. In this process it can do without a
 * copy. */
static latune_status take_buffer(struct following *following, size_t index) {
  struct device *device = following->call->device;
  struct argument *argument = &following->reach->list.items[index];
  const char *data = following->reach->arguments[index].data;
  if (!data) return LATUNE_OK;
  const struct allocation allocation = device_is_gpu(device)
                                           ? device->backend->find_allocation(device, data)
                                           : (struct allocation){0};
  following->reach->host_reaches |= allocation.host_reaches;
  if (!argument->bytes && allocation.start && following->is_contained)
    following->reach->arguments[index].bytes = argument->bytes =
        allocation.bytes - (size_t)(data - allocation.start);
  if (!argument->bytes && following->is_contained)
    return refuse(index, "is memory of unknown size; give its bytes");
  if (!argument->bytes || device->backend->check_memory(device, data, argument->bytes) == LATUNE_OK)
    return LATUNE_OK;
  return FAIL(LATUNE_ERROR_CHECK, "argument %zu cannot be copied: %s", index + 1, error_message());
}

/* An input of no size stays where it is, and so must not be a part of a buffer that moves, or its
 * end. */
static latune_status refuse_unsized_parts(const struct call *call, const struct reach *reach) {
  struct address unused;
  for (size_t i = 0; i < call->count; i++) {
    const char *data = reach->arguments[i].data;
    if (argument_is_buffer(&reach->list.items[i]) && !reach->list.items[i].bytes &&
        find_buffer(reach, (uintptr_t)data, true, &unused) &&
        call->device->backend->find_allocation(call->device, data).start != data)
      return refuse(i, "is memory of unknown size; give its bytes");
  }
  return LATUNE_OK;
}

/* A tensor map that the program has encoded is followed by the pointer in it, if that will do. A
 * struct with a map in it has a size that the map's alignment divides. */
static latune_status refuse_hidden_pointers(const struct call *call) {
  enum { LEAST_MAP_ALIGNMENT = 64 };
  struct device *device = call->device;
  for (size_t i = 0; device->backend->maps_hide_addresses && i < call->count; i++) {
    const latune_argument *given = &call->arguments[i];
    bool hidden;
    if (kind_role(given->kind) || given->bytes < sizeof(union encoded_map) ||
        given->bytes % LEAST_MAP_ALIGNMENT)
      continue;
    TRY(device->backend->maps_hide_addresses(device, &hidden));
    if (hidden)
      return refuse(i, "may hold a tensor map, whose address this driver hides; give its memory, "
                       "and describe that with :box=");
  }
  return LATUNE_OK;
}

static bool may_hold_pointers(const struct argument *argument) {
  const bool is_wide = argument->element == ELEMENT_LONG || argument->element == ELEMENT_ULONG;
  return (is_wide || argument->element == ELEMENT_BYTE) && argument->role != LATUNE_OUT &&
         argument->comparison != COMPARE_NOTHING;
}

latune_status call_find_reach(const struct call *call, bool is_contained, struct reach *reach) {
  latune_status status;
  struct following following = {call, reach, .is_contained = is_contained};
  char *piece = NULL;
  CHECK(arguments_copy(call->described, &reach->list));
  CHECK(refuse_hidden_pointers(call));
  CHECK(NEW(piece, PIECE_BYTES));
  for (size_t i = 0; i < call->count; i++) {
    reach->arguments[i] = call->arguments[i];
    if (reach->list.items[i].value)
      memcpy(reach->list.items[i].value, call->arguments[i].data, call->arguments[i].bytes);
    else
      CHECK(take_buffer(&following, i));
  }
  CHECK(refuse_unsized_parts(call, reach));
  for (size_t i = 0; i < reach->list.count; i++) {
    const struct argument *argument = &reach->list.items[i];
    following.false_leads = 0;
    if (may_hold_pointers(argument))
      CHECK(argument->value ? follow_words(&following, i, argument->value, 0, argument->bytes)
                            : follow_buffer(&following, i, piece));
  }
  arguments_lay_out_like(&reach->list, reach->arguments);
done:
  free(piece);
  return status;
}
