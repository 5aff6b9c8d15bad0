import { api } from '../api/client'
import { toolWords } from '../transcript/message'
import { language } from '../wording/language'
import { valueLabel } from './labels'
import { allTools, findNames, nameOf, toolNamed } from './names'

export interface Choice {
  value: string
  label: string
}

/** Where a field's values come from. */
export interface Source {
  find: (text: string) => Promise<Choice[]>
  label: (value: string) => string
}

const BUILT_IN_ROLES = ['user', 'admin', 'system_admin', 'account_admin', 'auditor']

export function itemsOf(kind: string): Source {
  return {
    find: async (text) => (await findNames(kind, text)).map(({ id, name }) => ({ value: id, label: name })),
    label: nameOf,
  }
}

function among(all: () => Promise<Choice[]>, label: Source['label'] = String): Source {
  const find = async (text: string) => (await all()).filter((one) => one.label.toLowerCase().includes(text.toLowerCase()))
  return { find, label }
}

export function toolTitle(tool: { title: string; title_zh: string }): string {
  return language.value === 'zh' ? tool.title_zh : tool.title
}

const roleLabel = (role: string) => (BUILT_IN_ROLES.includes(role) ? valueLabel(role, 'role') : role)
const roles = among(async () => {
  const custom = (await findNames('role', '')).map(({ name }) => name)
  return [...BUILT_IN_ROLES, ...custom].map((value) => ({ value, label: roleLabel(value) }))
}, roleLabel)
const tools = among(async () => (await api.all('/admin/tools')).map((one) => ({ value: one.name, label: toolTitle(one) })))
const usedTool: Source = {
  /** A tool that is gone is still in the records, so its name can be typed. */
  async find(text) {
    const all = (await allTools()).map((one) => ({ value: one.name, label: toolTitle(one) }))
    const found = all.filter(({ value, label }) => `${value} ${label}`.toLowerCase().includes(text.toLowerCase()))
    return found.length || !/^\w+$/.test(text) ? found : [{ value: text, label: text }]
  },
  label(name) {
    const tool = toolNamed(name)
    return tool ? toolTitle(tool) : toolWords(name)
  },
}
const skills = among(async () => (await api.all('/admin/skills')).map(({ id, name }) => ({ value: id, label: name })))
const commands = among(async () => (await api.all('/admin/mcp-commands')).map((value) => ({ value, label: value })))

const SOURCES: [RegExp, Source][] = [
  [/^(user|owner|actor)_ids?$|^(resolved|ordered|placed|released)_by$/, itemsOf('user')],
  [/department_ids?$|^parent_id$/, itemsOf('department')],
  [/model_id$/, itemsOf('model')],
  [/agent_id$/, itemsOf('agent')],
  [/^mcp_server_ids$/, itemsOf('mcp_server')],
  [/^knowledge_base_ids$/, itemsOf('knowledge_base')],
  [/roles?$/, roles],
  [/^skill_ids$/, skills],
  [/^tools$/, tools],
  [/^tool$/, usedTool],
  [/^command$/, commands],
]

/** A field's name says what it refers to. */
export function sourceOf(field: string): Source | undefined {
  return SOURCES.find(([pattern]) => pattern.test(field))?.[1]
}
