# The C vocabulary of the kernels, as Cython sees it. `c.py` gives mypy the same names.
import cython
from cython import address, cast, declare, sizeof
from cython import pointer as Ptr, pointer as Ref, bint, void, Py_ssize_t as isize
from cython import uchar as u8, schar as i8, ushort as u16, short as i16, uint as u32, int as i32
from cython import ulonglong as u64, longlong as i64, float as f32, double as f64

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport fabsf, rintf, sqrt, sqrtf
from libc.string cimport memcmp, memcpy, memset

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define ALWAYS_INLINE __attribute__((always_inline))
    #else
    #define ALWAYS_INLINE
    #endif
    #if defined(_MSC_VER) /* its keyword must come before the result's type, where Cython puts this macro */
    #undef CYTHON_INLINE
    #define CYTHON_INLINE __forceinline
    #endif
    #if defined(NNCODEC_GUARD_ARENAS)
    #include <sanitizer/asan_interface.h>
    #define GUARD_BYTES 64
    #define unpoison(start, size) __asan_unpoison_memory_region(start, size)
    #else
    #define GUARD_BYTES 0
    #define unpoison(start, size) ((void) 0)
    #endif
    """
    enum: GUARD_BYTES
    void unpoison(void* start, size_t size) noexcept nogil


cdef inline void* buffer_start(source, Py_ssize_t size, int flags) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(source, &view, flags)
    cdef void* start = view.buf
    cdef Py_ssize_t length = view.len
    PyBuffer_Release(&view)
    if not 0 <= size <= length:
        raise ValueError(f"a kernel needs {size} bytes and was given {length}")
    return start


cdef inline void* readable(source, Py_ssize_t size) except? NULL:
    return buffer_start(source, size, PyBUF_C_CONTIGUOUS)


cdef inline void* writable(target, Py_ssize_t size) except? NULL:
    return buffer_start(target, size, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE)


cdef inline void* strided(samples, bint is_written) except? NULL:
    return buffer_start(samples, 0, PyBUF_STRIDES | (PyBUF_WRITABLE if is_written else 0))
