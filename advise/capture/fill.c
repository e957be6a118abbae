/* A capture as a problem. Each parameter is a value, and each region a buffer that is no parameter.
 * The part of a region that the launch writes is a second buffer, which overlaps the first. */
#include "advise/capture/capture.h"
#include "core/data/image.h"

/* The extents are the launch's threads, so that is also the volume under which it is stored. */
latune_status capture_fill_launch(const struct capture *capture, struct problem *problem) {
  const struct launch *launch = &capture->launch;
  for (size_t d = 3; d-- > 0;) {
    const size_t threads = (size_t)launch->grid[d] * launch->block[d];
    if (threads > 1 || d == 0 || problem_dimensions(problem)) problem->extents[d] = threads;
    problem->present_block[d] = launch->block[d];
  }
  if (capture->terms.needs_same_bits) problem->flags |= LATUNE_SAME_BITS;
  TRY(problem_set_domain(problem, capture->terms.domain));
  return text_set(&problem->name, capture->signature->name);
}

static latune_status add_value(struct problem *problem,
                               const struct captured_parameter *parameter) {
  struct argument *argument;
  TRY(arguments_add(&problem->arguments, &argument));
  TRY(NEW(argument->value, parameter->bytes));
  memcpy(argument->value, parameter->value, parameter->bytes);
  argument->role = LATUNE_VALUE, argument->bytes = parameter->bytes;
  return LATUNE_OK;
}

static latune_status add_buffer(struct problem *problem, size_t offset, size_t bytes,
                                struct argument **argument) {
  TRY(arguments_add(&problem->arguments, argument));
  (*argument)->role = LATUNE_IN, (*argument)->is_parameter = false;
  (*argument)->offset = offset, (*argument)->bytes = bytes;
  return LATUNE_OK;
}

/* Integers are compared bit for bit, and the check guesses at what has no type. */
static void set_type(struct argument *argument, struct parameter_type type) {
  const bool is_known =
      type.is_known && (argument->offset | argument->bytes) % element_bytes(type.element) == 0;
  argument->element = is_known ? type.element : ELEMENT_BYTE;
  argument->comparison = element_is_real(argument->element) ? COMPARE_NUMBERS : COMPARE_BITS;
  argument->guesses_element = !is_known;
}

/* `*end` is the end of the image so far. */
static latune_status add_region(struct problem *problem, struct captured_region *region,
                                size_t *end) {
  const size_t offset = image_align(*end) + region->misalignment;
  struct argument *argument;
  TRY(add_buffer(problem, offset, region->bytes, &argument));
  TRY(text_set(&argument->symbol, region->symbol));
  argument->initial = (struct content){CONTENT_MEMORY, .memory = region->before};
  *end = offset + region->bytes;
  set_type(argument, region->type);
  if (!region_is_output(region)) return LATUNE_OK;
  if (region->written_bytes && region->written_bytes < region->bytes)
    TRY(add_buffer(problem, offset + region->written_start, region->written_bytes, &argument));
  region->written_argument = problem->arguments.count - 1;
  argument->role = region->is_overwritten ? LATUNE_OUT : LATUNE_INOUT;
  argument->expected = (struct content){
      CONTENT_MEMORY, .memory = region->is_overwritten ? region->before : region->after};
  argument->expected_offset = image_align(*end);
  *end = argument->expected_offset + argument->bytes;
  set_type(argument, region->written_type);
  return LATUNE_OK;
}

/* `arguments` has each region's index among the problem's. */
static latune_status add_addresses(const struct capture *capture, const size_t *arguments,
                                   struct argument_list *list) {
  for (size_t i = 0; i < capture->address_count; i++) {
    struct address address = capture->addresses[i];
    address.buffer = arguments[address.buffer];
    TRY(arguments_add_address(list, address));
  }
  for (size_t i = 0; i < capture->link_count; i++) {
    struct address link = capture->links[i];
    link.value = arguments[link.value], link.buffer = arguments[link.buffer];
    TRY(arguments_add_address(list, link));
  }
  return LATUNE_OK;
}

latune_status capture_fill_problem(struct capture *capture, struct problem *problem) {
  size_t end = 0, arguments[MAX_ARGUMENTS];
  problem->code.kind = KERNEL_CAPTURED, problem->code.binary = &capture->binary;
  TRY(capture_fill_launch(capture, problem));
  for (size_t i = 0; i < capture->parameter_count; i++)
    TRY(add_value(problem, &capture->parameters[i]));
  for (size_t i = 0; i < capture->region_count; i++) {
    const size_t argument = problem->arguments.count;
    TRY(add_region(problem, &capture->regions[i], &end));
    arguments[i] = argument;
  }
  return add_addresses(capture, arguments, &problem->arguments);
}
