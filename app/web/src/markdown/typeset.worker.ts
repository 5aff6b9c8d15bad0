import type { Job } from './typeset'

/** Both libraries escape the text that they are given. */
async function typeset(job: Job): Promise<string | undefined> {
  if ('tex' in job) {
    const { default: katex } = await import('katex')
    return katex.renderToString(job.tex, { displayMode: job.display, strict: false, trust: false, maxSize: 20 })
  }
  const { default: highlighter } = await import('highlight.js/lib/common')
  return highlighter.getLanguage(job.language) && highlighter.highlight(job.code, { language: job.language }).value
}

onmessage = async ({ data, ports }: MessageEvent<Job>) => {
  ports[0]?.postMessage(await typeset(data).catch(() => undefined))
}
