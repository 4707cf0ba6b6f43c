/* Uses every installed header, as C and as C++. */
#include <clblast_c.h>
#include <clblast_half.h>
#ifdef __cplusplus
#include <clblast.h>
#endif

int main(void) {
#ifdef __cplusplus
  if (clblast::Scal<float>(1, 2, nullptr, 0, 1, nullptr) !=
      clblast::StatusCode::kInvalidCommandQueue)
    return 1;
#endif
  return CLBlastHscal(1, FloatToHalf(2), NULL, 0, 1, NULL, NULL) != CLBlastInvalidCommandQueue;
}
