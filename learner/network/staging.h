// Packs all that an update needs into one buffer, so that one copy takes it to the device.
#pragma once

#include <ATen/ATen.h>

#include <cstring>
#include <span>
#include <vector>

namespace kstep {

class Staging {
 public:
  struct Part {
    int64_t offset = 0;
    int64_t bytes = 0;
    at::ScalarType type = at::kFloat;
  };

  // Room for `count` numbers, to be filled once the buffer is allocated.
  template <typename T>
  Part Reserve(size_t count) {
    const Part part = {size_, static_cast<int64_t>(count * sizeof(T)),
                       c10::CppTypeToScalarType<T>::value};
    // Some BLAS kernels round differently at different alignments.
    size_ += (part.bytes + kAlignment - 1) / kAlignment * kAlignment;
    return part;
  }

  void Allocate(at::Device device) {
    host_ = at::empty({size_}, at::dtype(at::kByte).pinned_memory(device.is_cuda()));
    device_ = device;
  }

  template <typename T>
  std::span<T> Host(Part part) {
    return {reinterpret_cast<T*>(host_.data_ptr<uint8_t>() + part.offset), part.bytes / sizeof(T)};
  }

  // Does not wait for the copy.
  void Upload() { uploaded_ = host_.to(device_, at::kByte, /*non_blocking=*/true); }

  at::Tensor operator[](Part part) const {
    return uploaded_.narrow(0, part.offset, part.bytes).view(part.type);
  }

 private:
  static constexpr int64_t kAlignment = 64;

  int64_t size_ = 0;
  at::Device device_ = at::kCPU;
  at::Tensor host_;
  at::Tensor uploaded_;
};

}  // namespace kstep
