import {
  Coin,
  Collection,
  Connection,
  Cpu,
  Delete,
  Document,
  Key,
  MagicStick,
  Monitor,
  OfficeBuilding,
  Postcard,
  Service,
  Setting,
  Sort,
  Suitcase,
  User,
} from '@element-plus/icons-vue'

/** The navigation, by group. The pages of one entry are tabs, and need the same permission. */
export const SECTIONS = [
  { group: 'groupModels', pages: ['models', 'embedding-models'], icon: Cpu },
  { group: 'groupModels', pages: ['quotas'], icon: Coin },
  { group: 'groupAbilities', pages: ['agents'], icon: Service },
  { group: 'groupAbilities', pages: ['templates'], icon: Document },
  { group: 'groupAbilities', pages: ['skills'], icon: MagicStick },
  { group: 'groupAbilities', pages: ['knowledge-bases'], icon: Collection },
  { group: 'groupAbilities', pages: ['tools', 'web-search', 'document-system'], icon: Suitcase },
  { group: 'groupAbilities', pages: ['mcp-servers'], icon: Connection },
  { group: 'groupPeople', pages: ['users'], icon: User },
  { group: 'groupPeople', pages: ['roles'], icon: Postcard },
  { group: 'groupPeople', pages: ['departments'], icon: OfficeBuilding },
  { group: 'groupPeople', pages: ['security', 'directories', 'oidc-providers', 'feishu-providers'], icon: Key },
  { group: 'groupSystem', pages: ['settings', 'retention'], icon: Setting },
  { group: 'groupSystem', pages: ['erasure'], icon: Delete },
  { group: 'groupSystem', pages: ['transfer'], icon: Sort },
  { group: 'groupSystem', pages: ['status', 'syslog-receivers'], icon: Monitor },
] as const

export function tabsBeside(page: string): readonly string[] {
  return SECTIONS.find(({ pages }) => pages.some((one) => one === page))?.pages ?? []
}
