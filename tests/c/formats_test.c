// formats_test.c: a command image of version 1 still loads. Only C reads that format.
#include "loomc/target/cmd/program.h"
#include "support.h"

// The transformer block, for 5 tokens of width 8.
#define IMAGE_PATH "tests/compatibility/samples/block.loomcmd"
enum { TOKENS = 5, WIDTH = 8, VERSION_AT = 4 };

static void expect_block(const loomc_product_t *product) {
  loomc_cmd_program_layout_t layout;
  EXPECT(loomc_cmd_program_product_layout(product, 0, &layout));
  EXPECT(layout.command_count == 16 && layout.entry_count == 7 && layout.parameter_count == 9);

  // The second parameter is a square matrix, at the first multiple of 256 after a row of gains.
  loomc_cmd_parameter_t weights;
  EXPECT(loomc_cmd_program_product_parameter_at(product, 0, 1, &weights));
  EXPECT(is(weights.key, "attention.q") && weights.byte_offset == 256);
  EXPECT(weights.byte_length == sizeof(float) * WIDTH * WIDTH);

  // The first command is @rms_norm[%tokens](%tokens, %width, %gain, %x, %normed).
  loomc_cmd_command_t norm;
  loomc_cmd_entry_requirement_t entry;
  EXPECT(loomc_cmd_program_product_command_at(product, 0, 0, &norm));
  EXPECT(norm.kind == LOOMC_CMD_COMMAND_KIND_DISPATCH_DIRECT && norm.argument_count == 5);
  EXPECT(norm.payload.dispatch.workgroup_count[0] == TOKENS);
  EXPECT(loomc_cmd_program_product_entry_requirement_at(
      product, norm.payload.dispatch.requirement_ordinal, &entry));
  EXPECT(is(entry.symbol, "rms_norm"));

  loomc_cmd_argument_t width;
  loomc_cmd_argument_t gain;
  EXPECT(loomc_cmd_program_product_argument_at(product, 0, 0, 1, &width));
  EXPECT(width.kind == LOOMC_CMD_ARGUMENT_KIND_INDEX && width.value.scalar_bits == WIDTH);
  EXPECT(loomc_cmd_program_product_argument_at(product, 0, 0, 2, &gain));
  EXPECT(gain.value.buffer.role == LOOMC_CMD_BUFFER_ROLE_FIXED);
  EXPECT(gain.value.buffer.byte_length == sizeof(float) * WIDTH);
}

int main(void) {
  uint8_t bytes[1024];
  FILE *file = fopen(IMAGE_PATH, "rb");
  EXPECT(file);
  loomc_byte_span_t image = {bytes, fread(bytes, 1, sizeof bytes, file)};
  fclose(file);

  loomc_product_t *product;
  loomc_result_t *result;
  EXPECT_OK(loomc_cmd_program_product_load(image, SYSTEM, &product, &result));
  EXPECT_SUCCESS(result);
  expect_block(product);
  loomc_product_release(product);

  bytes[VERSION_AT] = 2;
  EXPECT_OK(loomc_cmd_program_product_load(image, SYSTEM, &product, &result));
  EXPECT(!product && contains(loomc_result_diagnostic_at(result, 0)->message, "another version"));
  loomc_result_release(result);
  return 0;
}
