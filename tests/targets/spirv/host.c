// host.c: runs compute shaders on the first Vulkan device, as commands arrive on standard input.
//
// A command is its number, a count of words, a count of bytes, the words and the bytes. Its reply
// is a count of bytes and the bytes. The caller picks the slots of buffers and pipelines. Any
// failure ends the process.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { MAX_SLOTS = 1 << 16, MAX_BINDINGS = 64, MAX_SETS = 4 };
// A binding is its number, plus its set's times IN_SET, plus UNIFORM unless it is for storage.
enum { IN_SET = 1 << 16, UNIFORM = IN_SET * MAX_SETS };

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) require((call) == VK_SUCCESS, #call)

typedef struct Buffer {
  VkBuffer handle;
  VkDeviceMemory memory;
  char *bytes;
} Buffer;

typedef struct Pipeline {
  VkPipeline handle;
  VkPipelineLayout layout;
  VkDescriptorSetLayout set_layouts[MAX_SETS];
} Pipeline;

typedef struct Host {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  VkQueue queue;
  VkCommandBuffer commands;
  VkDescriptorPool descriptors;
  Buffer buffers[MAX_SLOTS];
  Pipeline pipelines[MAX_SLOTS];
} Host;

typedef struct Command {
  uint32_t word_count, byte_count;
  const uint32_t *words;
  const void *bytes;
} Command;

static void require(bool holds, const char *what) {
  if (holds) return;
  (void)fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

static void reply(const void *bytes, uint32_t count) {
  require(fwrite(&count, sizeof count, 1, stdout) == 1 &&
              fwrite(bytes, 1, count, stdout) == count && fflush(stdout) == 0,
          "writing a reply");
}

// ---- The device ----

static uint32_t compute_family(VkPhysicalDevice physical) {
  VkQueueFamilyProperties families[16];
  uint32_t count = sizeof families / sizeof *families;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
  uint32_t family = 0;
  while (family < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;
  require(family < count, "finding a compute queue");
  return family;
}

// With every feature but robust access, which would hide a missing bounds check.
static void create_device(Host *host, uint32_t family) {
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices = {
      TYPE(PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR)};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics = {
      TYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT), &matrices};
  VkPhysicalDeviceSubgroupSizeControlFeatures subgroups = {
      TYPE(PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES), &atomics};
  VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &subgroups};
  VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &v12};
  VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), &v11};
  vkGetPhysicalDeviceFeatures2(host->physical, &features);
  features.features.robustBufferAccess = VK_FALSE;
  matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
  const char *extensions[] = {VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
                              VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME};
  VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = family,
                                   .queueCount = 1, .pQueuePriorities = &(float){1}};
  VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),   &features,
                             .queueCreateInfoCount = 1,  .pQueueCreateInfos = &queue,
                             .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions};
  CHECK(vkCreateDevice(host->physical, &info, NULL, &host->device));
  vkGetDeviceQueue(host->device, family, 0, &host->queue);
}

static void create_pools(Host *host, uint32_t family) {
  VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = family,
                                  .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
  VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                          .commandBufferCount = 1};
  CHECK(vkCreateCommandPool(host->device, &pool, NULL, &commands.commandPool));
  CHECK(vkAllocateCommandBuffers(host->device, &commands, &host->commands));
  VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MAX_BINDINGS},
                                  {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_BINDINGS}};
  VkDescriptorPoolCreateInfo descriptors = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = MAX_SETS,
                                            .poolSizeCount = 2, .pPoolSizes = sizes};
  CHECK(vkCreateDescriptorPool(host->device, &descriptors, NULL, &host->descriptors));
}

static void start(Host *host) {
  VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
  CHECK(vkCreateInstance(&info, NULL, &host->instance));
  uint32_t count = 1;
  VkResult result = vkEnumeratePhysicalDevices(host->instance, &count, &host->physical);
  require(result >= VK_SUCCESS && count == 1, "finding a device");
  uint32_t family = compute_family(host->physical);
  create_device(host, family);
  create_pools(host, family);
}

// () -> the subgroup size, the most workgroups along an axis, and the bytes of push constants.
static void describe(Host *host, Command command) {
  (void)command;
  VkPhysicalDeviceVulkan11Properties v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)};
  VkPhysicalDeviceProperties2 properties = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &v11};
  vkGetPhysicalDeviceProperties2(host->physical, &properties);
  const VkPhysicalDeviceLimits *limits = &properties.properties.limits;
  uint32_t words[] = {v11.subgroupSize, limits->maxComputeWorkGroupCount[2],
                      limits->maxPushConstantsSize};
  reply(words, sizeof words);
}

// ---- Buffers ----

static uint32_t coherent_memory_type(const Host *host, uint32_t allowed) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(host->physical, &memory);
  uint32_t type = 0;
  for (; type < memory.memoryTypeCount; type++) {
    VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
    if (allowed >> type & 1 && flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) break;
  }
  require(type < memory.memoryTypeCount, "finding coherent memory");
  return type;
}

// (slot, size) -> its address. It holds zeros.
static void create_buffer(Host *host, Command command) {
  Buffer *buffer = &host->buffers[command.words[0]];
  VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = command.words[1],
                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                      VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  CHECK(vkCreateBuffer(host->device, &info, NULL, &buffer->handle));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(host->device, buffer->handle, &needs);
  VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                     .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), &flags, needs.size,
                                 coherent_memory_type(host, needs.memoryTypeBits)};
  CHECK(vkAllocateMemory(host->device, &memory, NULL, &buffer->memory));
  CHECK(vkBindBufferMemory(host->device, buffer->handle, buffer->memory, 0));
  CHECK(vkMapMemory(host->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer->bytes));
  memset(buffer->bytes, 0, info.size);
  VkBufferDeviceAddressInfo query = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer->handle};
  VkDeviceAddress address = vkGetBufferDeviceAddress(host->device, &query);
  reply(&address, sizeof address);
}

// (slot)
static void destroy_buffer(Host *host, Command command) {
  const Buffer *buffer = &host->buffers[command.words[0]];
  vkDestroyBuffer(host->device, buffer->handle, NULL);
  vkFreeMemory(host->device, buffer->memory, NULL);
  reply("", 0);
}

// (slot, offset; the bytes)
static void write_buffer(Host *host, Command command) {
  memcpy(host->buffers[command.words[0]].bytes + command.words[1], command.bytes,
         command.byte_count);
  reply("", 0);
}

// (slot, offset, length) -> the bytes
static void read_buffer(Host *host, Command command) {
  reply(host->buffers[command.words[0]].bytes + command.words[1], command.words[2]);
}

// ---- Pipelines ----

static VkDescriptorType descriptor_type(uint32_t binding) {
  return binding & UNIFORM ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static uint32_t set_of(uint32_t binding) { return binding / IN_SET % MAX_SETS; }

static void create_layouts(Host *host, Pipeline *pipeline, uint32_t push_bytes,
                           const uint32_t *numbers, uint32_t count) {
  VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
  require(count <= MAX_BINDINGS, "having room for the bindings");
  for (uint32_t set = 0; set < MAX_SETS; set++) {
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .pBindings = bindings};
    for (uint32_t i = 0; i < count; i++) {
      if (set_of(numbers[i]) != set) continue;
      bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
          numbers[i] % IN_SET, descriptor_type(numbers[i]), 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    CHECK(vkCreateDescriptorSetLayout(host->device, &info, NULL, &pipeline->set_layouts[set]));
  }
  VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes};
  VkPipelineLayoutCreateInfo layout = {
      TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = MAX_SETS,
      .pSetLayouts = pipeline->set_layouts, .pushConstantRangeCount = push_bytes != 0,
      .pPushConstantRanges = &range};
  CHECK(vkCreatePipelineLayout(host->device, &layout, NULL, &pipeline->layout));
}

// (slot, bytes of code, whether subgroups must be full, bytes of push constants, binding...;
// the code, then the entry point's name)
static void create_pipeline(Host *host, Command command) {
  Pipeline *pipeline = &host->pipelines[command.words[0]];
  create_layouts(host, pipeline, command.words[3], command.words + 4, command.word_count - 4);
  VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = command.words[1],
                                   .pCode = command.bytes};
  VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = pipeline->layout,
      .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = (const char *)command.bytes + code.codeSize}};
  if (command.words[2])
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  CHECK(vkCreateShaderModule(host->device, &code, NULL, &info.stage.module));
  CHECK(vkCreateComputePipelines(host->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle));
  vkDestroyShaderModule(host->device, info.stage.module, NULL);
  reply("", 0);
}

// (slot)
static void destroy_pipeline(Host *host, Command command) {
  const Pipeline *pipeline = &host->pipelines[command.words[0]];
  vkDestroyPipeline(host->device, pipeline->handle, NULL);
  vkDestroyPipelineLayout(host->device, pipeline->layout, NULL);
  for (int set = 0; set < MAX_SETS; set++)
    vkDestroyDescriptorSetLayout(host->device, pipeline->set_layouts[set], NULL);
  reply("", 0);
}

static void bind_buffers(Host *host, const Pipeline *pipeline, const uint32_t *at,
                         const uint32_t *end) {
  CHECK(vkResetDescriptorPool(host->device, host->descriptors, 0));
  VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), NULL, host->descriptors,
                                      MAX_SETS, pipeline->set_layouts};
  VkDescriptorSet sets[MAX_SETS];
  CHECK(vkAllocateDescriptorSets(host->device, &info, sets));
  for (; at < end; at += 4) {
    VkDescriptorBufferInfo range = {host->buffers[at[1]].handle, at[2], at[3]};
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                  .dstSet = sets[set_of(at[0])],
                                  .dstBinding = at[0] % IN_SET,
                                  .descriptorCount = 1,
                                  .descriptorType = descriptor_type(at[0]),
                                  .pBufferInfo = &range};
    vkUpdateDescriptorSets(host->device, 1, &write, 0, NULL);
  }
  vkCmdBindDescriptorSets(host->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0,
                          MAX_SETS, sets, 0, NULL);
}

// (slot, x, y, z, (binding, slot, offset, size)...; the push constants). Replies when it has run.
static void dispatch(Host *host, Command command) {
  const uint32_t *words = command.words;
  const Pipeline *pipeline = &host->pipelines[words[0]];
  VkCommandBuffer commands = host->commands;
  CHECK(
      vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
  if (command.word_count > 4) bind_buffers(host, pipeline, words + 4, words + command.word_count);
  if (command.byte_count) {
    vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       command.byte_count, command.bytes);
  }
  vkCmdDispatch(commands, words[1], words[2], words[3]);
  VkMemoryBarrier written = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_SHADER_WRITE_BIT,
                             VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  vkCmdPipelineBarrier(commands, compute, compute | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &written, 0,
                       NULL, 0, NULL);
  CHECK(vkEndCommandBuffer(commands));
  VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
  CHECK(vkQueueSubmit(host->queue, 1, &submit, VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(host->queue));
  reply("", 0);
}

// In the order of COMMANDS in host.mjs.
static void (*const COMMANDS[])(Host *host, Command command) = {
    describe,    create_buffer,   destroy_buffer,   write_buffer,
    read_buffer, create_pipeline, destroy_pipeline, dispatch,
};

int main(void) {
  static Host host;
  start(&host);
  uint32_t header[3];
  while (fread(header, sizeof header, 1, stdin) == 1) {
    size_t size = (header[1] * sizeof(uint32_t)) + header[2];
    uint32_t *words = calloc(size + sizeof *words, 1);  // the excess terminates a name
    require(words && fread(words, 1, size, stdin) == size, "reading a command");
    require(header[0] < sizeof COMMANDS / sizeof *COMMANDS && words[0] < MAX_SLOTS,
            "knowing the command and its slot");
    COMMANDS[header[0]](&host, (Command){header[1], header[2], words, words + header[1]});
    free(words);
  }
  return 0;
}
