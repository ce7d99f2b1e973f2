// A C++ program that links lanewise. It fails unless the results are right.
#include <array>
#include <iostream>
#include <lanewise.hpp>

int main() try {
  const std::array<float, 2> a = {2, 3}, b = {5, 7};
  const std::array<int64_t, 2> column = {2, 1}, row = {1, 2}, square = {2, 2};
  std::array<float, 4> y = {};
  lw_binary_config config = {};
  config.op = LW_MUL;
  config.dtype = LW_F32;
  lanewise::Binary multiply(config);
  multiply.setup(lanewise::input(a.data(), column), lanewise::input(b.data(), row),
                 lanewise::output(y.data(), square));
  multiply.run();
  return y != std::array<float, 4>{10, 14, 15, 21};
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
