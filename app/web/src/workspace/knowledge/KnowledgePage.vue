<script setup lang="ts">
import { Collection } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { ref } from 'vue'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import EmptyState from '../../components/EmptyState.vue'
import PageFrame from '../../components/PageFrame.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { t } from '../wording'
import BaseDialog from './BaseDialog.vue'
import PassageSearch from './PassageSearch.vue'

const bases = useLoaded(() => api.all('/knowledge-bases'))
const creating = ref(false)
</script>

<template>
  <PageFrame :title="t('knowledge')" :hint="t('knowledgeHint')">
    <template #actions>
      <ElButton v-if="may('knowledge_base:create')" type="primary" @click="creating = true">{{
        t('newBase')
      }}</ElButton>
    </template>
    <WhenLoaded :loaded="bases">
      <template #default="{ value }">
        <PassageSearch>
          <ul class="tiles">
            <li v-for="base in value" :key="base.id" class="card tile">
              <RouterLink class="whole" :to="`/knowledge/${base.id}`">{{ base.name }}</RouterLink>
              <div class="faint">{{ t(base.personal ? 'scope.personal' : 'scope.system') }}</div>
              <p class="faint">{{ base.description }}</p>
            </li>
          </ul>
        </PassageSearch>
      </template>
      <template #empty><EmptyState :icon="Collection" :title="t('noBases')" /></template>
    </WhenLoaded>
    <BaseDialog v-if="creating" @saved="$router.push(`/knowledge/${$event}`)" @close="creating = false" />
  </PageFrame>
</template>
