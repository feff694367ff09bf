// As much of Python's C API as it takes to define an empty module, which a library of operators has
// so that `import` loads it. A module with methods does not compile.
// when: PyModuleDef PyModule_Create
#pragma once

#include "binding.h"

struct PyObject;

struct PyModuleDef {
  struct {
  } m_base;
  const char* m_name;
  const char* m_doc;
  long m_size;
  std::nullptr_t m_methods, m_slots, m_traverse, m_clear, m_free;
};

#define PyModuleDef_HEAD_INIT \
  {                           \
  }
#define PyMODINIT_FUNC extern "C" PyObject*

inline PyObject* PyModule_Create(PyModuleDef* definition) {
  return reinterpret_cast<PyObject*>(definition);
}
