/** Each kind of configuration, and the little that its schema does not say. */
import { type Component, defineAsyncComponent as lazily } from 'vue'
import type { Permission } from '../../api/types'
import { wording } from '../../wording/define'
import type { Values } from '../form/fields'

export type Item = Values & { id: string; version: number }

export interface Kind {
  /** Its routes are at /admin/NAME, in the API and in the pages. */
  name: string
  reads: Permission
  writes: Permission
  /** Of the list. A kind without them has just one item. */
  columns?: string[]
  /** The fields that are not folded away, in order. By default, all. An empty list means no form. */
  common?: string[]
  /** The page that lists it, if that is not its own. */
  listedAt?: string
  /** Its items form a tree by this field. */
  parentField?: string
  /** A saved item can be tested once this field has a value. */
  testNeeds?: string
  /** Among the list's buttons. It emits `changed`. */
  action?: Component
  /** Under the list. */
  supplement?: Component
  /** Above the form of a saved `item`. */
  panel?: Component
  /** Around the form's fields. */
  assistant?: Component
}

const guarded = (area: string) => ({ reads: `${area}:read` as Permission, writes: `${area}:write` as Permission })
const ADMISSION = ['default_roles', 'default_department_id', 'enabled', 'groups']
const ProviderPanel = lazily(() => import('../panels/ProviderPanel.vue'))

export const KINDS: Kind[] = [
  {
    name: 'models',
    ...guarded('model'),
    columns: ['name', 'model', 'base_url', 'tier', 'enabled'],
    common: ['protocol', 'base_url', 'api_key', 'model', 'name', 'tier', 'context_window', 'enabled'],
    assistant: lazily(() => import('../panels/ModelAssistant.vue')),
  },
  {
    name: 'embedding-models',
    ...guarded('model'),
    columns: ['name', 'model', 'base_url', 'enabled'],
    common: ['name', 'base_url', 'model', 'api_key', 'enabled'],
    testNeeds: 'base_url',
  },
  { name: 'quotas', ...guarded('quota'), columns: ['name', 'user_id', 'department_id', 'daily_tokens', 'monthly_tokens'] },
  {
    name: 'agents',
    reads: 'agent:write',
    writes: 'agent:write',
    columns: ['name', 'description', 'model_id', 'visibility', 'status'],
    common: ['name', 'model_id', 'description', 'system_prompt', 'status', 'visibility', 'roles', 'department_ids', 'user_ids', 'knowledge_base_ids', 'mcp_server_ids'],
    supplement: lazily(() => import('../panels/SharedAgents.vue')),
  },
  { name: 'templates', ...guarded('template'), columns: ['name', 'layer', 'department_id', 'enabled'] },
  {
    name: 'skills',
    ...guarded('skill'),
    columns: ['name', 'description', 'scope', 'department_id', 'enabled'],
    common: [],
    action: lazily(() => import('../panels/SkillImport.vue')),
    panel: lazily(() => import('../panels/SkillPanel.vue')),
  },
  {
    name: 'knowledge-bases',
    ...guarded('knowledge_base'),
    columns: ['name', 'description', 'folder_url', 'enabled'],
    common: ['name', 'enabled', 'description', 'readers'],
    panel: lazily(() => import('../panels/KnowledgePanel.vue')),
  },
  { name: 'tool-policies', ...guarded('tool'), columns: ['name', 'enabled'], listedAt: 'tools' },
  {
    name: 'mcp-servers',
    ...guarded('mcp_server'),
    columns: ['name', 'url', 'command', 'approval', 'enabled'],
    common: ['name', 'url', 'headers', 'approval', 'enabled'],
    panel: lazily(() => import('../panels/McpPanel.vue')),
  },
  {
    name: 'web-search',
    ...guarded('tool'),
    common: ['provider', 'url', 'api_key'],
    testNeeds: 'url',
  },
  { name: 'document-system', ...guarded('tool'), testNeeds: 'url' },
  {
    name: 'users',
    ...guarded('user'),
    columns: ['username', 'display_name', 'roles', 'department_id', 'enabled'],
    common: ['username', 'display_name', 'password', 'email', 'roles', 'department_id', 'enabled'],
    action: lazily(() => import('../panels/UserActions.vue')),
    panel: lazily(() => import('../panels/UserPanel.vue')),
  },
  {
    name: 'roles',
    ...guarded('role'),
    columns: ['name', 'description', 'enabled'],
    common: ['name', 'enabled', 'description', 'permissions'],
    supplement: lazily(() => import('../panels/BuiltInRoles.vue')),
  },
  { name: 'departments', ...guarded('department'), columns: ['name', 'default_model_id', 'default_agent_id', 'actions'], parentField: 'parent_id' },
  { name: 'security', ...guarded('security') },
  {
    name: 'directories',
    ...guarded('security'),
    columns: ['name', 'url', 'base_dn', 'enabled'],
    common: ['name', 'url', 'bind_dn', 'bind_password', 'base_dn', ...ADMISSION],
    panel: lazily(() => import('../panels/DirectoryPanel.vue')),
  },
  {
    name: 'oidc-providers',
    ...guarded('security'),
    columns: ['name', 'issuer', 'enabled'],
    common: ['name', 'issuer', 'client_id', 'client_secret', ...ADMISSION],
    testNeeds: 'issuer',
    panel: ProviderPanel,
  },
  {
    name: 'feishu-providers',
    ...guarded('security'),
    columns: ['name', 'client_id', 'enabled'],
    common: ['name', 'client_id', 'client_secret', 'tenant_key', ...ADMISSION],
    testNeeds: 'client_id',
    panel: ProviderPanel,
  },
  {
    name: 'settings',
    ...guarded('settings'),
    common: ['default_model_id', 'default_agent_id', 'max_runs_per_user', 'max_runs_per_user_per_minute', 'max_turns_per_run', 'blocked_terms'],
  },
  { name: 'retention', ...guarded('settings') },
  { name: 'syslog-receivers', reads: 'system:manage', writes: 'system:manage', columns: ['name', 'host', 'port', 'tls'], testNeeds: 'host' },
]

export const titleOf = (page: string) => wording(`admin.${page}`) ?? page
export const hintOf = (page: string) => wording(`admin.${page}.hint`)
export const nameOfItem = (item: Values) => String(item.name ?? item.username)
