export function formOf(field: string, ...files: File[]): FormData {
  const form = new FormData()
  for (const file of files) form.append(field, file)
  return form
}
