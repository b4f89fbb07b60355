// The calls of raw.clscript, from C. Build with: cc -O2 raw.c -lOpenCL
// CLREPL_DEVICE=gpu or cpu chooses the device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 15, LAUNCHES = 5000, SIZE = 64 << 20 };

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem x, y, large;
static void *host;

static void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "raw.c: OpenCL status %d\n", status);
  exit(1);
}

static cl_device_id find_device(void) {
  const char *spec = getenv("CLREPL_DEVICE");
  cl_device_type type = CL_DEVICE_TYPE_ALL;
  if (spec && strcmp(spec, "gpu") == 0) type = CL_DEVICE_TYPE_GPU;
  if (spec && strcmp(spec, "cpu") == 0) type = CL_DEVICE_TYPE_CPU;
  cl_platform_id platforms[16];
  cl_uint count;
  check(clGetPlatformIDs(16, platforms, &count));
  for (cl_uint i = 0; i < count && i < 16; i++) {
    cl_device_id device;
    if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) return device;
  }
  check(CL_DEVICE_NOT_FOUND);
  return NULL;
}

static cl_mem copy_of_host(cl_context context, size_t size) {
  cl_int status;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, &status);
  check(status);
  return buffer;
}

static void launch(void) {
  const size_t items = 64;
  for (int i = 0; i < LAUNCHES; i++) {
    const float a = i;
    cl_event event;
    check(clSetKernelArg(kernel, 0, sizeof a, &a));
    check(clSetKernelArg(kernel, 1, sizeof x, i % 2 ? &x : &y));
    check(clSetKernelArg(kernel, 2, sizeof y, i % 2 ? &y : &x));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event));
    check(clReleaseEvent(event));
    if (i % 100 == 99) check(clFinish(queue));
  }
}

static void upload(void) { check(clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, SIZE, host, 0, NULL, NULL)); }
static void download(void) { check(clEnqueueReadBuffer(queue, large, CL_TRUE, 0, SIZE, host, 0, NULL, NULL)); }

static double best_seconds(void (*work)(void)) {
  double best = 1e30;
  for (int round = 0; round < ROUNDS; round++) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    work();
    clock_gettime(CLOCK_MONOTONIC, &end);
    double seconds = (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9;
    if (seconds < best) best = seconds;
  }
  return best;
}

int main(void) {
  const char *source =
      "kernel void axpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }";
  cl_int status;
  cl_device_id device = find_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status);
  queue = clCreateCommandQueue(context, device, 0, &status);
  check(status);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status);
  check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  kernel = clCreateKernel(program, "axpy", &status);
  check(status);

  host = aligned_alloc(4096, SIZE);
  if (!host) check(CL_OUT_OF_HOST_MEMORY);
  memset(host, 0, SIZE);
  x = copy_of_host(context, 256);
  y = copy_of_host(context, 256);
  large = copy_of_host(context, SIZE);

  printf("launch %.2f us\n", best_seconds(launch) / LAUNCHES * 1e6);
  printf("upload %.2f GB/s\n", SIZE / best_seconds(upload) / 1e9);
  printf("download %.2f GB/s\n", SIZE / best_seconds(download) / 1e9);
}
