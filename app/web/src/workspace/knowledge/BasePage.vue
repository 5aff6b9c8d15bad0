<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed, ref } from 'vue'
import { useRouter } from 'vue-router'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import PageFrame from '../../components/PageFrame.vue'
import { confirmed } from '../../report'
import { t } from '../wording'
import BaseDialog from './BaseDialog.vue'
import DocumentList from './DocumentList.vue'
import PassageSearch from './PassageSearch.vue'

const { baseId } = defineProps<{ baseId: string }>()
const router = useRouter()
const bases = useLoaded(() => api.all('/knowledge-bases'))
const base = computed(() => bases.value?.find(({ id }) => id === baseId))
const own = computed(() => Boolean(base.value?.personal) && may('knowledge_base:create'))
const editing = ref(false)

const remove = useAction(async () => {
  if (!(await confirmed(t('confirmRemoveBase')))) return
  await api.delete(`/knowledge-bases/${baseId}`)
  await router.push('/knowledge')
})
</script>

<template>
  <PageFrame :title="base?.name ?? t('knowledge')" :hint="base?.description">
    <template v-if="own" #actions>
      <ElButton @click="editing = true">{{ t('edit') }}</ElButton>
      <ElButton @click="remove.run">{{ t('remove') }}</ElButton>
    </template>
    <PassageSearch :base-id><DocumentList :base-id :editable="own" /></PassageSearch>
    <BaseDialog v-if="editing" :base @saved="bases.reload" @close="editing = false" />
  </PageFrame>
</template>
