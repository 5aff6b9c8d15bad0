import { BASE, CSRF_HEADER, signedIn } from './client'
import { Problem, unreachable } from './problem'
import type { PathOf, Reply } from './types'

const MAX_FILE_BYTES = 100 << 20

export function formOf(field: string, ...files: File[]): FormData {
  const form = new FormData()
  for (const file of files) form.append(field, file)
  return form
}

/** Sends one file, and tells what share of it has gone, which `fetch` cannot. */
export async function upload<Path extends PathOf<'post'>>(
  path: Path,
  file: File,
  onProgress: (share: number) => void,
  signal?: AbortSignal,
): Promise<Reply<'post', Path>> {
  // The server hangs up on a larger one, which a browser reports as a broken network.
  if (file.size > MAX_FILE_BYTES) throw new Problem('file.too_large', 'A file may have at most 100 MB.')
  return signedIn(
    () =>
      new Promise((resolve, reject) => {
        const request = new XMLHttpRequest()
        request.open('POST', BASE + path)
        request.responseType = 'json'
        for (const [name, value] of Object.entries(CSRF_HEADER)) request.setRequestHeader(name, value)
        request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total)
        request.onloadend = () => {
          const { response, status } = request
          if (!response) reject(unreachable())
          else if (status < 300) resolve(response)
          else reject(new Problem(response.code, response.detail, status))
        }
        signal?.addEventListener('abort', () => request.abort())
        request.send(formOf('file', file))
      }),
  )
}
