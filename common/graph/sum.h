// A compensated sum of doubles.
#pragma once

namespace kstep {

// Carries each addition's rounding error along (Knuth's TwoSum), which gives about 106 bits.
class Sum {
 public:
  Sum& operator+=(double term) {
    const double sum = high_ + term;
    const double part = sum - high_;
    low_ += (high_ - (sum - part)) + (term - part);
    high_ = sum;
    return *this;
  }

  double total() const { return high_ + low_; }

 private:
  double high_ = 0;
  double low_ = 0;
};

}  // namespace kstep
