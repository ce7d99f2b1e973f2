#ifndef LW_TEST_SUPPORT_PLATFORM_H
#define LW_TEST_SUPPORT_PLATFORM_H

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
#define LW_TEST_POSIX  // mprotect, fork and thread attributes
#endif

#if !defined(__EMSCRIPTEN__) || defined(__EMSCRIPTEN_PTHREADS__)
#define LW_TEST_THREADS
#endif

#endif
