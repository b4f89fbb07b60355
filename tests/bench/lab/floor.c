// The launches and transfers of lab.clscript, made straight from C. It prints "name value" rows.
// CLREPL_DEVICE=gpu or cpu chooses the device; without it a GPU comes first.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MUST(call) must((call), __LINE__)
#define MAKE(name, create, ...) (name = create(__VA_ARGS__, &status), MUST(status))
#define TIME_BEST(best, rounds, work) \
  for (int round = (best = 1e30, 0); round < rounds; round++) { \
    double start = now(); \
    work; \
    double took = now() - start; \
    if (took < best) best = took; \
  }

enum { LAUNCHES = 2000, BYTES = 256 << 20 };

static void must(cl_int status, int line) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "floor.c:%d: OpenCL status %d\n", line, status);
  exit(1);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static cl_device_id first_of(cl_device_type type) {
  cl_platform_id platforms[16];
  cl_device_id device = NULL;
  cl_uint count;
  MUST(clGetPlatformIDs(16, platforms, &count));
  while (count > 0) clGetDeviceIDs(platforms[--count], type, 1, &device, NULL);
  return device;
}

// Every argument differs from that of the launch before.
static void launch(cl_command_queue queue, cl_kernel kernel, cl_mem pair[2]) {
  const size_t items = 64;
  for (int i = 0; i < LAUNCHES; i++) {
    float a = i % 2 ? -0.5 : 0.5;
    MUST(clSetKernelArg(kernel, 0, sizeof a, &a));
    MUST(clSetKernelArg(kernel, 1, sizeof(cl_mem), &pair[i % 2]));
    MUST(clSetKernelArg(kernel, 2, sizeof(cl_mem), &pair[1 - i % 2]));
    MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    if (i % 100 == 99) MUST(clFinish(queue));
  }
}

int main(int argc, char **argv) {
  char source[1024] = "";
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (!file || !fread(source, 1, sizeof source - 1, file)) return fputs("usage: floor saxpy.cl\n", stderr), 2;
  const char *spec = getenv("CLREPL_DEVICE"), *text = source;
  cl_device_id device = spec && strcmp(spec, "cpu") == 0 ? NULL : first_of(CL_DEVICE_TYPE_GPU);
  if (!device) device = first_of(CL_DEVICE_TYPE_CPU);

  cl_int status;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  cl_kernel kernel;
  cl_mem pair[2], large, pinned;
  void *hosts[2] = {calloc(BYTES, 1)};
  MAKE(context, clCreateContext, NULL, 1, &device, NULL, NULL);
  MAKE(queue, clCreateCommandQueue, context, device, 0);
  MAKE(program, clCreateProgramWithSource, context, 1, &text, NULL);
  MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  MAKE(kernel, clCreateKernel, program, "saxpy");
  for (int i = 0; i < 2; i++) MAKE(pair[i], clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 256, hosts[0]);
  double best;
  TIME_BEST(best, 40, launch(queue, kernel, pair));
  printf("launch %g\n", best / LAUNCHES * 1e6);

  MAKE(large, clCreateBuffer, context, CL_MEM_READ_WRITE, BYTES, NULL);
  MAKE(pinned, clCreateBuffer, context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL);
  MAKE(hosts[1], clEnqueueMapBuffer, queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL);
  for (int i = 0; i < 2; i++) {
    memset(hosts[i], 1, BYTES);
    TIME_BEST(best, 8, MUST(clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, BYTES, hosts[i], 0, NULL, NULL)); MUST(clFinish(queue)));
    printf("upload%s %g\n", i ? "-pinned" : "", BYTES / best / 1e9);
    TIME_BEST(best, 8, MUST(clEnqueueReadBuffer(queue, large, CL_TRUE, 0, BYTES, hosts[i], 0, NULL, NULL)));
    printf("download%s %g\n", i ? "-pinned" : "", BYTES / best / 1e9);
  }
}
